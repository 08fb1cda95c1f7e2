package mask

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// sensitivity classifies a name by which of its values are secret.
type sensitivity int

const (
	notSecret sensitivity = iota
	// secretIfRandom is for a name such as STRIPE_KEY, whose value may be a non-secret identifier.
	secretIfRandom
	// secretUnlessName is for a name such as dbSecret, which may refer to an object.
	secretUnlessName
	// secretUnlessKeyName is for secretKey, which may refer to a key of a Secret.
	secretUnlessKeyName
	// secretUnlessSetting is for a name such as passwordAdmin or tokens, which may be a count, a duration or a path.
	secretUnlessSetting
	alwaysSecret
)

type wordSet map[string]bool

func newWordSet(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var (
	// encodingWords may end a name without changing its meaning.
	encodingWords = newWordSet("value b base plain plaintext string")
	// attributeWords, after a sensitive word, make the name describe the secret instead of containing it.
	attributeWords = newWordSet(`name namespace key ref reference selector file filename path dir directory location mount volume
		url uri endpoint host port address id type kind class mode method format algorithm alg encoding encoder encryption scheme
		provider source engine driver plugin version region iteration complexity lookup ttl timeout expiry expiration expire lifetime lifespan
		validity duration interval period age second minute hour day ms time length len size count limit min max budget usage rate
		bucket policy strategy rotation enabled enable disabled disable required header field param parameter attribute attr claim
		prefix suffix pattern regex label annotation issuer audience scope role env var variable command cmd hint prompt
		placeholder message text title description template checksum cache reset review request auth authentication image tag
		username email permission generator status total error from created config check`)
	// roleWords, after a sensitive word, name either the holder of the secret or one of its attributes.
	roleWords = newWordSet("user owner service server operator manager controller backend store hash login refresh")
	// switchWords, before a sensitive word, make the name a switch, a count or a reference.
	switchWords      = newWordSet("existing max min num use enable disable allow require skip automount checksum")
	secretKeyOwners  = newWordSet("access account admin api app application auth client cookie encrypt encryption hmac integration jwt licence license master priv private session shared signing ssh tls write")
	publicKeyOwners  = newWordSet("pub public site host cache topology label partition sort idempotency gpg")
	secretOwners     = newWordSet("api client consumer cookie hmac jwt session shared signing")
	secretObjectUses = newWordSet("ca cert certificate external from pull sealed tls")
)

// nameCache memoises classifyName, since manifests repeat few names many times.
var nameCache struct {
	sync.RWMutex
	entries map[string]sensitivity
}

// classifyName returns the sensitivity of a key, parameter, flag or variable.
func classifyName(name string) sensitivity {
	const maxNameLength, maxCacheEntries = 256, 1 << 14
	name = name[max(0, len(name)-maxNameLength):]
	if findStem(name, 0) < 0 {
		return notSecret
	}
	nameCache.RLock()
	level, cached := nameCache.entries[name]
	nameCache.RUnlock()
	if cached {
		return level
	}
	level = computeSensitivity(name)
	nameCache.Lock()
	defer nameCache.Unlock()
	if nameCache.entries == nil || len(nameCache.entries) == maxCacheEntries {
		nameCache.entries = map[string]sensitivity{}
	}
	nameCache.entries[strings.Clone(name)] = level
	return level
}

// computeSensitivity finds the last sensitive word of name. The words after it are qualifiers or attributes.
func computeSensitivity(name string) sensitivity {
	const maxQualifiers = 3
	if strings.HasPrefix(name, "checksum") || strings.Contains(name, "/agent-inject-secret") {
		return notSecret
	}
	if name == "stringData" || strings.HasPrefix(name, "/stringData") {
		return alwaysSecret // Only a Secret has this field, so this is a patch of one.
	}
	name = name[strings.LastIndexByte(name, '/')+1:]
	words := splitWords(name)
	for len(words) > 1 && encodingWords[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	if leaf := splitWords(name[strings.LastIndexByte(name, '.')+1:]); slices.Contains(leaf, "existing") || len(leaf) > 1 && switchWords[leaf[0]] {
		return notSecret
	}
	maxLevel := secretUnlessSetting
	for i := len(words) - 1; i >= max(0, len(words)-1-maxQualifiers); i-- {
		previous := ""
		if i > 0 {
			previous = words[i-1]
		}
		level := classifyWord(previous, words[i])
		switch qualified := i < len(words)-1; {
		case level == notSecret && (attributeWords[words[i]] || attributeWords[strings.TrimSuffix(words[i], "s")]):
			return notSecret
		case level == notSecret && roleWords[strings.TrimSuffix(words[i], "s")]:
			maxLevel = secretIfRandom
		case level == notSecret:
		case !qualified:
			return level
		case level == secretIfRandom && (previous == "" || !strings.HasSuffix(words[i], "key")):
		case level == secretUnlessName:
			return secretIfRandom
		default:
			return min(level, maxLevel)
		}
	}
	return notSecret
}

// classifyWord returns the sensitivity of a name that ends in previous and word.
func classifyWord(previous, word string) sensitivity {
	switch word {
	case "pass":
		if previous == "proxy" || previous == "fastcgi" || previous == "uwsgi" || previous == "grpc" {
			return notSecret
		}
		return alwaysSecret
	case "pwd", "pw":
		if previous == "" {
			return secretUnlessSetting
		}
		return alwaysSecret
	case "requirepass", "masterauth", "dbpass", "storepass", "keypass", "psk":
		return alwaysSecret
	case "auth", "authorization", "salt", "cookie":
		return secretIfRandom
	}
	word, plural := strings.CutSuffix(word, "s")
	if strings.HasSuffix(word, "token") && (plural || switchWords[previous]) {
		return secretUnlessSetting
	}
	for _, suffix := range []string{"password", "passwd", "passphrase", "passcode", "token"} {
		if strings.HasSuffix(word, suffix) {
			return alwaysSecret
		}
	}
	if owner, ok := strings.CutSuffix(word, "key"); ok {
		switch owner = cmp.Or(owner, previous); {
		case owner == "secret":
			return secretUnlessKeyName
		case secretKeyOwners[owner]:
			return alwaysSecret
		case publicKeyOwners[owner]:
			return notSecret
		}
		return secretIfRandom
	}
	if owner, ok := strings.CutSuffix(word, "secret"); ok {
		switch owner = cmp.Or(owner, previous); {
		case secretOwners[owner]:
			return alwaysSecret
		case !secretObjectUses[owner]:
			return secretUnlessName
		}
	}
	if word == "credential" || word == "cred" {
		return secretUnlessName
	}
	return notSecret
}

// splitWords splits name at punctuation, digits and camel-case boundaries, in lower case.
func splitWords(name string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		isUpper := func(i int) bool { return 'A' <= field[i] && field[i] <= 'Z' }
		for i := 1; i < len(field); i++ {
			if isUpper(i) && (!isUpper(i-1) || i+1 < len(field) && !isUpper(i+1)) {
				words, start = append(words, strings.ToLower(field[start:i])), i
			}
		}
		words = append(words, strings.ToLower(field[start:]))
	}
	return words
}

// findStem returns the first offset, at or after from, of a substring that every sensitive name contains, or -1.
func findStem[Text string | []byte](text Text, from int) int {
	var window uint32
	for i := from; i < len(text); i++ {
		window = window<<8 | uint32(text[i]|0x20)
		if c := byte(window); stemLastLetters>>(c&31)&1 == 0 {
			continue
		}
		switch window & 0xffffff {
		case 'k'<<16 | 'e'<<8 | 'y', 'p'<<16 | 'w'<<8 | 'd', 'p'<<16 | 's'<<8 | 'k',
			('_'|0x20)<<16 | 'p'<<8 | 'w', '-'<<16 | 'p'<<8 | 'w', '.'<<16 | 'p'<<8 | 'w':
			return i - 2
		}
		switch window {
		case 'p'<<24 | 'a'<<16 | 's'<<8 | 's', 't'<<24 | 'o'<<16 | 'k'<<8 | 'e', 'c'<<24 | 'r'<<16 | 'e'<<8 | 't',
			'c'<<24 | 'r'<<16 | 'e'<<8 | 'd', 'a'<<24 | 'u'<<16 | 't'<<8 | 'h', 's'<<24 | 'a'<<16 | 'l'<<8 | 't',
			'g'<<24 | 'd'<<16 | 'a'<<8 | 't', 'o'<<24 | 'k'<<16 | 'i'<<8 | 'e':
			return i - 3
		}
	}
	return -1
}

// stemLastLetters has a bit for the last letter of each stem in findStem.
const stemLastLetters uint32 = 1<<('y'&31) | 1<<('d'&31) | 1<<('s'&31) | 1<<('e'&31) | 1<<('t'&31) | 1<<('h'&31) | 1<<('k'&31) | 1<<('w'&31)

// containsSensitiveName is the prefilter for masking by name: it finds a name of at least minLevel.
// If isManifest is set, text is canonical JSON, in which the order of keys shows that some names have no value.
func containsSensitiveName[Text string | []byte](text Text, minLevel sensitivity, isManifest bool) bool {
	const afterArray = `],"name":"` // A plugin parameter's "array" sorts before its name.
	for offset := findStem(text, 0); offset >= 0; {
		start, end := expandRange(text, offset, offset+3, isNameCharacter)
		// The n of an escaped line feed is not part of the name.
		if start > 0 && start < offset && text[start-1] == '\\' {
			start++
		}
		name, rest := string(text[start:end]), string(text[end:min(len(text), end+len(`","valueFrom"`))])
		switch {
		case strings.HasPrefix(rest, `":false`), strings.HasPrefix(rest, `":true`), name == "secret" && strings.HasPrefix(rest, `":{`):
		case isManifest && (rest == `","valueFrom"` || strings.HasPrefix(rest, `","name":`)):
		case isManifest && strings.HasPrefix(rest, `"}`) && !strings.HasSuffix(string(text[max(0, start-len(afterArray)):start]), afterArray):
		case name == "key" && minLevel == secretIfRandom && strings.HasPrefix(rest, `":"`):
			// Selectors and Secret references make this the most frequent name.
			if _, valueEnd := expandRange(text, end+3, end+3, func(r rune) bool { return r != '"' }); looksRandom(string(text[end+3 : valueEnd])) {
				return true
			}
		case classifyName(name) >= minLevel:
			return true
		}
		offset = findStem(text, end)
	}
	return false
}

// expandRange extends text[start:end] in both directions over the bytes that inClass accepts.
func expandRange[Text string | []byte](text Text, start, end int, inClass func(rune) bool) (int, int) {
	for start > 0 && inClass(rune(text[start-1])) {
		start--
	}
	for end < len(text) && inClass(rune(text[end])) {
		end++
	}
	return start, end
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func isNameCharacter(r rune) bool {
	return isAlphanumeric(r) || r == '_' || r == '-' || r == '.'
}

// isOneOf reports whether word is in the space-separated list.
func isOneOf(word, list string) bool {
	for candidate := range strings.SplitSeq(list, " ") {
		if candidate == word {
			return true
		}
	}
	return false
}
