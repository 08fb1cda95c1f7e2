package mask

import (
	"encoding/json"
	"slices"
	"strings"
)

// A masker rewrites one object or message.
type masker struct {
	salt         string
	knownSecrets *matcher
	// byName enables masking by name. Known secrets, shapes and URLs are always masked.
	byName bool
	// knownOnly restricts masking to known secrets.
	knownOnly bool
	// flows contains the digests of the inline values that reach a Secret.
	flows map[string]bool
	// inInlineValues is set while the walk is below one of inlineFields.
	inInlineValues bool
	// foundSecrets collects the secrets that were recognised by name or shape.
	foundSecrets []string
	isChanged    bool
	// depth counts the enclosing strings that were parsed as YAML.
	depth int
}

// maskText masks the secrets inside text, and keeps the rest byte for byte.
func (m *masker) maskText(text string) string {
	if m.knownOnly {
		return m.maskKnownSecrets(text)
	}
	text = m.maskShapes(m.maskKnownSecrets(m.maskURLs(text)))
	if m.byName {
		text = m.maskAssignments(text)
	}
	return text
}

// maskResource returns a masked copy of a Kubernetes object. The data of a Secret is left to maskSecret.
func (m *masker) maskResource(object map[string]any) map[string]any {
	masked := make(map[string]any, len(object))
	for key, value := range object {
		if isProtectedField("", key, object) || key == "data" && isSecretObject(object) {
			masked[key] = value
		} else {
			masked[key] = m.maskValue(key, value)
		}
	}
	return masked
}

// maskValue returns a masked copy of the value of name.
func (m *masker) maskValue(name string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		return m.maskMap(name, value)
	case []any:
		masked := make([]any, len(value))
		itemName := name
		for i, item := range value {
			text, _ := item.(string)
			isFlag := strings.HasPrefix(text, "-")
			if isFlag && itemName != name {
				itemName = name
			}
			masked[i] = m.maskValue(itemName, item)
			// A flag names the argument after it.
			if itemName = name; isFlag && !strings.ContainsAny(text, "= \n") {
				if itemName = text; text == "-a" && value[0] == "redis-cli" {
					itemName = "password"
				}
			}
		}
		return masked
	case json.Number:
		if text := value.String(); m.isSecret(name, text) || m.maskKnownSecrets(text) != text {
			return m.maskScalar(text, "number")
		}
	case string:
		if m.isSecret(name, value) {
			return m.maskScalar(value)
		}
		if m.byName {
			return m.maskDocument(name, value)
		}
		return m.maskText(value)
	}
	return value
}

func (m *masker) isSecret(name, value string) bool {
	return m.byName && isSecretValue(name, value) || m.inInlineValues && len(m.flows) > 0 && m.flows[computeFlowDigest(value)]
}

func (m *masker) maskScalar(value string, salts ...string) string {
	m.foundSecrets, m.isChanged = append(m.foundSecrets, value), true
	return computeMask(slices.Concat([]string{m.salt}, salts, []string{value})...)
}

// maskMap returns a masked copy of object, which is the value of parent. Keys are never masked.
func (m *masker) maskMap(parent string, object map[string]any) map[string]any {
	masked := make(map[string]any, len(object))
	wasInline, wasByName := m.inInlineValues, m.byName
	for key, value := range object {
		entries, isMap := value.(map[string]any)
		switch {
		case isSecretObject(object) && (key == "data" || key == "stringData") && isMap && m.byName:
			masked[key] = m.maskEntries(entries)
		case isProtectedField(parent, key, object) && (!wasInline || key == "image"):
			masked[key] = value
			if text, isString := value.(string); isString && !m.knownOnly {
				masked[key] = m.maskURLs(text)
			}
		default:
			m.inInlineValues = wasInline || inlineFields[key]
			m.byName = wasByName && (key != "labels" || parent != "metadata")
			masked[key] = m.maskValue(getFieldName(parent, key, object), value)
			m.inInlineValues, m.byName = wasInline, wasByName
		}
	}
	return masked
}

// getFieldName returns the name by which the field key of object is classified.
func getFieldName(parent, key string, object map[string]any) string {
	if key == "value" || key == "string" || key == "array" {
		for _, labelKey := range []string{"name", "path", "key"} {
			if label, _ := object[labelKey].(string); label != "" {
				return label
			}
		}
		if key == "value" {
			return parent
		}
	}
	level := classifyName(key)
	_, isString := object[key].(string)
	switch {
	case level != notSecret && level < alwaysSecret && (strings.HasSuffix(parent, "Ref") || strings.HasPrefix(parent, "existing")),
		key == "secret" && (parent == "basicAuth" || parent == "digestAuth"),
		key == "secretKey" && object["remoteRef"] != nil,
		level != notSecret && (parent == "secretKeys" || parent == "encryptedData"):
		return ""
	case level == notSecret && isString && strings.HasSuffix(strings.ToLower(parent), "passwords") && !attributeWords[key] && !strings.HasSuffix(key, "Name"):
		return "password"
	case level == notSecret && isString && !attributeWords[key] && !strings.HasSuffix(key, "Name") && classifyName(parent) > secretIfRandom:
		// An entry of a map such as "passwords" is classified like a generic key.
		return "entryKey"
	}
	return key
}

// maskEntries masks the data of a Secret that is written inside another object.
func (m *masker) maskEntries(entries map[string]any) map[string]any {
	masked := make(map[string]any, len(entries))
	for key, value := range entries {
		masked[key] = value
		if text, _ := decodeValue(value, false); text != "" && !isMask(text) && !isPlaceholder(strings.TrimSpace(text)) {
			masked[key] = m.maskScalar(text)
		}
	}
	return masked
}
