package mask

import (
	"bytes"
	"net/url"
	"strings"
)

// urlTerminators are the characters that end a URL in prose, code or JSON.
const urlTerminators = " \t\r\n\"\\`"

// mayContainURLCredentials is the prefilter for maskURLs: it finds a URL with user information or a signature.
// containsSensitiveName finds the other secret query parameters.
func mayContainURLCredentials(json []byte) bool {
	for {
		// Search for slashes, which are much rarer than colons in JSON.
		_, rest, found := bytes.Cut(json, []byte("//"))
		if !found {
			return false
		}
		end := bytes.IndexAny(rest, ` "`)
		if end < 0 {
			end = len(rest)
		}
		if urlText := rest[:end]; bytes.IndexByte(urlText, '@') >= 0 || bytes.Contains(urlText, []byte("/hooks/")) || bytes.IndexByte(urlText, '=') >= 0 && bytes.Contains(bytes.ToLower(urlText), []byte("sig")) {
			return true
		}
		json = rest[end:]
	}
}

// maskURLs masks passwords, tokens in the user position, secret query parameters, and the token after /hooks/.
func (m *masker) maskURLs(text string) string {
	var spans []span
	addSecret := func(start int, value string) {
		if value != "" && !isMask(value) && !isPlaceholder(value) {
			spans = append(spans, span{start, start + len(value)})
			m.foundSecrets = append(m.foundSecrets, value)
			if plaintext, err := url.PathUnescape(value); err == nil && plaintext != value {
				m.foundSecrets = append(m.foundSecrets, plaintext)
			}
		}
	}
	for offset := 0; ; {
		i := strings.Index(text[offset:], "://")
		if i < 0 {
			return m.replaceSpans(text, spans)
		}
		isHTTP := strings.HasSuffix(strings.TrimSuffix(text[:offset+i], "s"), "http")
		offset += i + len("://")
		urlText := text[offset:]
		if next := strings.Index(urlText, "://"); next >= 0 {
			urlText = urlText[:next]
		}
		if end := strings.IndexAny(urlText, urlTerminators); end >= 0 {
			urlText = urlText[:end]
		}
		userInfo := getUserInfo(urlText)
		if user, password, _ := strings.Cut(userInfo, ":"); !isPlaceholder(password) && !strings.HasPrefix(userInfo, Prefix) {
			addSecret(offset+len(user)+1, password)
			const minTokenLength = 16
			if (isHTTP && password == "" || len(user) >= minTokenLength) && !isName(user) && !strings.Contains(user, "@") && !strings.Contains(user, "%40") {
				addSecret(offset, user)
			}
		}
		if _, path, isWebhook := strings.Cut(urlText, "/hooks/"); isWebhook {
			if token := path[:skipClass(path, 0, func(r rune) bool { return isNameCharacter(r) || r == '/' })]; looksRandom(token) {
				addSecret(offset+len(urlText)-len(path), token)
			}
		}
		if query := strings.IndexByte(urlText[len(userInfo):], '?'); query >= 0 {
			start := offset + len(userInfo) + query + 1
			for parameter := range strings.SplitSeq(text[start:offset+len(urlText)], "&") {
				name, value, _ := strings.Cut(parameter, "=")
				if end := strings.IndexAny(value, "#'"); end >= 0 {
					value = value[:end]
				}
				if isSecretValue(name, value) || isOneOf(strings.ToLower(name), "sig signature x-amz-signature x-goog-signature") {
					addSecret(start+len(name)+1, value)
				}
				start += len(parameter) + 1
			}
		}
	}
}

// getUserInfo returns what precedes the @ of a URL without its scheme. A password
// may contain an unescaped / or #, so only a numeric port distinguishes a host from a user.
func getUserInfo(urlText string) string {
	authority := urlText
	if end := strings.IndexAny(urlText, "/?#"); end >= 0 {
		authority = urlText[:end]
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		if strings.Contains(authority[:at], ";") && strings.Contains(authority[:at], "=") {
			return "" // The @ is in a property of a JDBC connection string.
		}
		return urlText[:at]
	}
	port := authority[strings.LastIndexByte(authority, ':')+1:]
	if at := strings.IndexByte(urlText, '@'); at >= 0 && port != authority && strings.Trim(port, decimalDigits) != "" && !strings.ContainsAny(authority, "[${") {
		return urlText[:at]
	}
	return ""
}
