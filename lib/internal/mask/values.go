package mask

import (
	"path"
	"strings"
	"time"
	"unicode"
)

const (
	decimalDigits  = "0123456789"
	nameSeparators = "-_./:"
)

// isSecretValue reports whether value is a secret under name, and not a setting or a reference to one.
func isSecretValue(name, value string) bool {
	level := classifyName(name)
	if value = strings.TrimSpace(value); level == notSecret || !isMaskable(value) {
		return false
	}
	if level < alwaysSecret && isSetting(value) {
		return false
	}
	switch level {
	case secretIfRandom:
		// A UUID under the name "key" is an identifier, as in dashboard queries.
		return looksRandom(value) && (name != "key" || strings.Count(value, "-") < 4)
	case secretUnlessName:
		if strings.EqualFold(name, "secret") && !strings.ContainsAny(value, nameSeparators) {
			return true
		}
		// A variable that refers to a Secret nearly always says so in its value.
		if name == strings.ToUpper(name) && strings.HasSuffix(name, "_SECRET") && findStem(value, 0) < 0 && !strings.Contains(value, "tls") && !strings.Contains(value, "cert") {
			return true
		}
		return !isName(value) && !isObjectName(value) && !strings.ContainsAny(value, " \n")
	case secretUnlessKeyName:
		words := splitWords(value)
		return !isName(value) || len(words) == 0 || !isOneOf(words[len(words)-1], "password token user username") && !strings.HasSuffix(strings.Join(words, ""), "secretkey") && !strings.HasSuffix(strings.Join(words, ""), "accesskey")
	case secretUnlessSetting:
		return strings.Trim(value, decimalDigits) != "" || !strings.Contains(strings.ToLower(name), "token")
	}
	return !isFilePath(value) && (!isDuration(value) || !strings.Contains(strings.ToLower(name), "token"))
}

// isMaskable excludes empty values, booleans, masks and placeholders.
func isMaskable(value string) bool {
	if len(value) <= len("disabled") && isOneOf(strings.ToLower(value), " true false null nil none ~ yes no on off enabled disabled") {
		return false
	}
	return !isMask(strings.Trim(value, "[]{}")) && !isPlaceholder(value)
}

// isSetting reports whether value is a duration, a small number, a file path or a URL.
func isSetting(value string) bool {
	return isDuration(value) || len(value) < 4 && strings.Trim(value, decimalDigits) == "" || isFilePath(value) ||
		strings.HasPrefix(value, "https://") || strings.HasPrefix(value, "http://")
}

func isDuration(value string) bool {
	const maxLength = 10
	if len(value) > maxLength {
		return false
	}
	_, err := time.ParseDuration(strings.Replace(value, "d", "h", 1))
	return err == nil
}

func isFilePath(value string) bool {
	value = strings.TrimPrefix(value, "~")
	isNested := (strings.HasPrefix(value, "/") || strings.HasPrefix(value, "./")) && strings.Count(value, "/") > 1
	return (isNested || isOneOf(path.Ext(value), ".key .pem .crt .json .txt")) && isName(value)
}

// isObjectName accepts names that isName rejects for a word such as "oauth2proxy" or a generator's hash suffix.
func isObjectName(value string) bool {
	const maxPartLength = 11
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(nameSeparators, r) })
	for _, part := range parts {
		if len(part) > maxPartLength && !isName(part) || strings.Trim(part, "abcdefghijklmnopqrstuvwxyz"+decimalDigits) != "" {
			return false
		}
	}
	return len(parts) > 1
}

// looksRandom reports whether value has a run of letters and digits that is not a word with a number.
func looksRandom(value string) bool {
	const minLength, minMixedCaseLength = 12, 8
	if strings.Count(strings.TrimSpace(value), " ") > 1 || strings.Contains(strings.TrimSpace(value), "\n") || strings.HasPrefix(value, "ssh-") {
		return false
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(part) < minMixedCaseLength || strings.Trim(part, decimalDigits) == "" {
			continue
		}
		mixedCase := part != strings.ToLower(part) && part != strings.ToUpper(part)
		if stem := strings.TrimRight(part, decimalDigits); (mixedCase || len(part) >= minLength) && !isName(stem) && (strings.ContainsAny(stem, decimalDigits) || mixedCase && len(part) >= 2*minMixedCaseLength && len(splitWords(stem)) > len(stem)/3) {
			return true
		}
	}
	return false
}

// isSecretEntry is isSecretValue for an entry of a Secret, where any key-like name is sensitive.
func isSecretEntry(key, value string) bool {
	lower := strings.ToLower(key)
	isKeyName := strings.HasSuffix(lower, "key") && !strings.Contains(lower, "pub")
	return isSecretValue(key, value) || isKeyName && !isName(value) && !isPlaceholder(value)
}

// placeholderDelimiters are the prefixes and suffixes of references to a secret that is stored elsewhere.
var placeholderDelimiters = [][2]string{
	{"${", ""}, {"$(", ""}, {"$${", ""}, {"`", ""}, {"{{", "}}"}, {"<", ">"}, {"ref+", ""}, {"vault:", ""}, {"$__", "}"}, {"%(", ")s"},
	{"os.environ", ""}, {"os.getenv", ""}, {"process.env", ""}, {"ENV[", ""}, {"{env:", "}"}, {"env(", ")"}, {"arn:", ""}, {"op://", ""},
}

// isPlaceholder reports whether value refers to a secret that is stored elsewhere.
func isPlaceholder(value string) bool {
	for _, delimiters := range placeholderDelimiters {
		if strings.HasPrefix(value, delimiters[0]) && strings.HasSuffix(value, delimiters[1]) {
			return true
		}
	}
	variable, ok := strings.CutPrefix(value, "$")
	if !ok {
		return value == "%s"
	}
	return len(variable) == 1 || isName(variable) && len(variable) <= 3 || isName(variable) && (strings.ContainsAny(variable, "._:") || variable == strings.ToUpper(variable) || findStem(variable, 0) >= 0)
}

// isName reports whether value consists of words, as the names of objects and files do.
func isName(value string) bool {
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(nameSeparators, r) })
	for _, part := range parts {
		letters := strings.TrimRight(part, decimalDigits)
		switch digitCount := len(part) - len(letters); {
		case len(parts) > 1 && len(part) <= 3 && strings.IndexFunc(part, func(r rune) bool { return !isAlphanumeric(r) }) < 0:
		case digitCount > 0 && (len(parts) == 1 || digitCount > 4),
			len(letters) > 20,
			strings.IndexFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) }) >= 0,
			len(splitWords(letters)) > 1+len(letters)/5:
			return false
		}
	}
	return len(parts) > 0
}

// isCommonWord reports whether a secret is also a word or number that manifests may contain for other reasons.
func isCommonWord(text string) bool {
	switch lower := strings.ToLower(text); {
	case len(text) < minPatternLength:
		return true
	case strings.Trim(text, decimalDigits) == "":
		return len(text) < 10
	case strings.ContainsAny(text, decimalDigits) || !isName(text):
		return false
	case strings.Contains(lower, "secret") || strings.Contains(lower, "pass"):
		return len(text) < 10
	}
	return len(text) < 12
}
