package mask

import (
	"iter"
	"strings"
)

// A shape is a secret format that starts at, or is located by, a fixed marker.
type shape struct {
	marker string
	// locate returns the secret for a marker at text[start:end], or an empty span.
	locate func(text string, start, end int) span
}

// shapesByPrefix indexes the shapes by the first three bytes of their markers.
var shapesByPrefix, shapeFilter = indexShapes()

func indexShapes() (map[string][]shape, *[1 << 12]bool) {
	shapes := []shape{
		{"PRIVATE KEY", locatePrivateKey},
		{"LS0tLS1CRUdJTi", locateEncodedPrivateKey},
		{"eyJ", locateJWT},
		{"@tcp(", locateDSNPassword}, {"@unix(", locateDSNPassword},
		{"jdbc:oracle:", locateOraclePassword},
		{"Bearer ", locateAuthorization}, {"Basic ", locateAuthorization}, {"ion: token ", locateAuthorization}, {"ion: Token ", locateAuthorization},
		{"curl ", locateCurlPassword}, {"mysql", newFlagLocator(" -p")}, {"mariadb", newFlagLocator(" -p")}, {"redis-cli", newFlagLocator(" -a ")},
	}
	for marker := range strings.FieldsSeq(`hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ discord.com/api/webhooks/
		discordapp.com/api/webhooks/ webhook.office.com/webhookb2/ outlook.office.com/webhook/ api.telegram.org/bot hooks.zapier.com/hooks/catch/
		events.pagerduty.com/integration/ hc-ping.com/ nosnch.in/ open.feishu.cn/open-apis/bot/v2/hook/`) {
		shapes = append(shapes, shape{marker, locateWebhookPath})
	}
	// The keys are the minimum length of a token after its prefix.
	for minLength, prefixes := range map[int]string{
		16: "AKIA ASIA sk_live_ sk_test_ rk_live_ xoxb- xoxp- xoxa- xoxr- xoxs- xapp- tskey-",
		20: "glpat- gldt- glrt- glptt- hvs. hvb. dckr_pat_ GOCSPX- whsec_ NRAK- sk-ant- sk-proj- sk-svcacct-",
		30: "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ AIza ya29. npm_ pypi- hf_ glsa_ glc_ shpat_ shpss_ dop_v1_ doo_v1_ dp.st. dp.pt. sntrys_ ATATT AGE-SECRET-KEY-1",
		40: "SG. sk-",
	} {
		for prefix := range strings.FieldsSeq(prefixes) {
			shapes = append(shapes, shape{prefix, newTokenLocator(minLength)})
		}
	}
	index, filter := map[string][]shape{}, new([1 << 12]bool)
	for _, s := range shapes {
		index[s.marker[:3]] = append(index[s.marker[:3]], s)
		filter[hashTrigram(s.marker, 0)] = true
	}
	return index, filter
}

func hashTrigram[Text string | []byte](text Text, i int) uint32 {
	return (uint32(text[i])<<16 | uint32(text[i+1])<<8 | uint32(text[i+2])) * 0x9e3779b1 >> 20
}

// findShapeMarkers yields each marker in text, with its offset.
func findShapeMarkers[Text string | []byte](text Text) iter.Seq2[int, shape] {
	return func(yield func(int, shape) bool) {
		for i := 0; i+3 <= len(text); i++ {
			if !shapeFilter[hashTrigram(text, i)] {
				continue
			}
			for _, s := range shapesByPrefix[string(text[i:i+3])] {
				if end := i + len(s.marker); end <= len(text) && string(text[i:end]) == s.marker && !yield(i, s) {
					return
				}
			}
		}
	}
}

// containsShapeMarker is the prefilter for masking by shape.
func containsShapeMarker(json []byte) bool {
	for range findShapeMarkers(json) {
		return true
	}
	return false
}

// maskShapes masks private keys, tokens, webhook paths and the passwords of connection strings that are not URLs.
func (m *masker) maskShapes(text string) string {
	var spans []span
	scanned := 0
	for start, s := range findShapeMarkers(text) {
		if start < scanned {
			continue
		}
		if secret := s.locate(text, start, start+len(s.marker)); secret.start < secret.end && isMaskable(secret.slice(text)) && !strings.HasPrefix(text[secret.start:], Prefix) {
			spans, m.foundSecrets, scanned = append(spans, secret), append(m.foundSecrets, secret.slice(text)), secret.end
		}
	}
	return m.replaceSpans(text, spans)
}

func isTokenCharacter(r rune) bool { return isNameCharacter(r) || r == '=' }

func isBase64Character(r rune) bool { return isAlphanumeric(r) || r == '+' || r == '/' }

// skipClass returns the first offset, at or after start, of a byte that inClass rejects.
func skipClass(text string, start int, inClass func(rune) bool) int {
	for start < len(text) && inClass(rune(text[start])) {
		start++
	}
	return start
}

// startsWord reports whether text[start] follows a separator, which may be an escaped line feed.
func startsWord(text string, start int) bool {
	return start == 0 || !isNameCharacter(rune(text[start-1])) && text[start-1] != '+' || start > 1 && text[start-2] == '\\'
}

func newTokenLocator(minLength int) func(string, int, int) span {
	return func(text string, start, end int) span {
		if !startsWord(text, start) {
			return span{}
		}
		body := strings.TrimRight(text[end:skipClass(text, end, isNameCharacter)], ".")
		if len(body) < minLength || isName(body) && body != strings.ToUpper(body) || strings.Contains(body, "_") && body == strings.ToUpper(body) {
			return span{}
		}
		return span{start, end + len(body)}
	}
}

func locateJWT(text string, start, _ int) span {
	if !startsWord(text, start) {
		return span{}
	}
	token := strings.TrimRight(text[start:skipClass(text, start, isTokenCharacter)], ".")
	if strings.Count(token, ".") < 2 || !strings.Contains(token, ".ey") {
		return span{}
	}
	return span{start, start + len(token)}
}

// locatePrivateKey returns the body of a PEM block. Without an END line, it extends to the end of text.
func locatePrivateKey(text string, start, end int) span {
	const maxHeaderLength, minBodyLength = 30, 16
	header := text[max(0, start-maxHeaderLength):start]
	rest, isHeader := strings.CutPrefix(strings.TrimPrefix(text[end:], " BLOCK"), "-----")
	if begin := strings.LastIndex(header, "-----"); !isHeader || begin < 0 || !strings.HasPrefix(header[begin:], "-----BEGIN") {
		return span{}
	}
	body, _, _ := strings.Cut(rest, "-----")
	bodyStart := len(text) - len(rest) + len(body) - len(strings.TrimLeft(body, " \t\r\n"))
	if body = strings.TrimSpace(body); len(body) < minBodyLength {
		return span{}
	}
	return span{bodyStart, bodyStart + len(body)}
}

// locateEncodedPrivateKey returns base64 that decodes to PEM with a private key.
func locateEncodedPrivateKey(text string, start, _ int) span {
	if start > 0 && isAlphanumeric(rune(text[start-1])) {
		return span{}
	}
	encoded := span{start, skipClass(text, start, func(r rune) bool { return isBase64Character(r) || r == '=' })}
	if decoded, _ := decodeValue(encoded.slice(text), true); !strings.Contains(decoded, "PRIVATE KEY") {
		return span{}
	}
	return encoded
}

func locateWebhookPath(text string, _, end int) span {
	const minLength = 8
	path := span{end, skipClass(text, end, func(r rune) bool { return isNameCharacter(r) || strings.ContainsRune("/@:%", r) })}
	if path.end-path.start < minLength {
		return span{}
	}
	return path
}

// locateDSNPassword handles user:password@tcp(host).
func locateDSNPassword(text string, start, _ int) span {
	const maxCredentialsLength = 256
	credentials := text[max(0, start-maxCredentialsLength):start]
	_, password, _ := strings.Cut(credentials[strings.LastIndexAny(credentials, urlTerminators+"'")+1:], ":")
	if rest, isURL := strings.CutPrefix(password, "//"); isURL {
		_, password, _ = strings.Cut(rest, ":")
	}
	return span{start - len(password), start}
}

// locateOraclePassword handles jdbc:oracle:thin:user/password@host.
func locateOraclePassword(text string, _, end int) span {
	credentials := text[end:skipClass(text, end, func(r rune) bool { return r != '@' && r > ' ' })]
	user, _, hasPassword := strings.Cut(credentials, "/")
	if !hasPassword || !strings.HasPrefix(text[end+len(credentials):], "@") {
		return span{}
	}
	return span{end + len(user) + 1, end + len(credentials)}
}

// locateAuthorization returns the credentials after an HTTP authentication scheme.
func locateAuthorization(text string, _, end int) span {
	credentials := span{end, skipClass(text, end, func(r rune) bool { return isTokenCharacter(r) || isBase64Character(r) })}
	if !looksRandom(credentials.slice(text)) {
		return span{}
	}
	return credentials
}

// newFlagLocator returns a locator for the word after flag, in the command that starts at the marker.
func newFlagLocator(flag string) func(string, int, int) span {
	return func(text string, _, end int) span {
		const maxCommandLength = 512
		command := text[end:min(len(text), end+maxCommandLength)]
		if length := strings.IndexAny(command, "\n;|&"); length >= 0 {
			command = command[:length]
		}
		index := strings.Index(command, flag)
		if index < 0 {
			return span{}
		}
		start := skipClass(text, end+index+len(flag), func(r rune) bool { return r == '"' || r == '\'' })
		return span{start, skipClass(text, start, func(r rune) bool { return r > ' ' && r != '"' && r != '\'' && r != ';' })}
	}
}

// locateCurlPassword handles curl -u user:password.
func locateCurlPassword(text string, start, end int) span {
	credentials := newFlagLocator(" -u ")(text, start, end-1)
	_, password, _ := strings.Cut(credentials.slice(text), ":")
	return span{credentials.end - len(password), credentials.end}
}
