package funcs

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"text/template"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"
	// maxPasswordLength is the most that bcrypt takes.
	maxPasswordLength = 72
)

// newRandomSource returns a generator seeded only by name, args, the number of identical calls in this render, and AlternateSeed.
func (s *Set) newRandomSource(name string, args ...any) *rand.Rand {
	s.nondeterministicCalls[name] = true
	call := fmt.Sprintf("%s%#v", name, args)
	if s.AlternateSeed {
		call += " again"
	}
	s.callCounts[call]++
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, call, s.callCounts[call]))))
}

// generateFakeText returns length characters: prefix, truncated to half of length so that short results still differ, and then random
// characters of alphabet.
func generateFakeText(source *rand.Rand, length int, prefix, alphabet string) string {
	text := make([]byte, max(length, 0))
	for i := copy(text[:len(text)/2], prefix); i < len(text); i++ {
		text[i] = alphabet[source.Uint64()%uint64(len(alphabet))]
	}
	return string(text)
}

func (s *Set) randomFunctions() template.FuncMap {
	text := func(name, prefix, alphabet string) func(int) string {
		return func(length int) string {
			return generateFakeText(s.newRandomSource(name, length), length, prefix, alphabet)
		}
	}
	return template.FuncMap{
		"randAlpha":    text("randAlpha", "fake", letters),
		"randAlphaNum": text("randAlphaNum", "fake", letters+digits),
		"randAscii":    text("randAscii", "fake", letters+digits),
		"randNumeric":  text("randNumeric", "1234", digits),
		"randBytes": func(length int) (string, error) {
			if length < 0 {
				return "", fmt.Errorf("%d is not a length", length)
			}
			return base64.StdEncoding.EncodeToString([]byte(text("randBytes", "fake", letters+digits)(length))), nil
		},
		"randInt": func(low, high int) int { return low + s.newRandomSource("randInt", low, high).IntN(high-low) },
		"uuidv4": func() string {
			return "00000000-0000-4000-8000-" + generateFakeText(s.newRandomSource("uuidv4"), 12, "", digits+"abcdef")
		},
		"shuffle": func(text string) string {
			runes := []rune(text)
			s.newRandomSource("shuffle", text).Shuffle(len(runes), func(i, k int) { runes[i], runes[k] = runes[k], runes[i] })
			return string(runes)
		},
		"bcrypt": func(password string) string { return s.hashPassword("bcrypt", "", password) },
		"htpasswd": func(user, password string) string {
			if strings.Contains(user, ":") {
				return sprigFunctions()["htpasswd"].(func(string, string) string)(user, password)
			}
			return user + ":" + s.hashPassword("htpasswd", user, password)
		},
		"encryptAES": s.encryptAES,
	}
}

func (s *Set) hashPassword(name, user, password string) string {
	if len(password) > maxPasswordLength {
		return sprigFunctions()["bcrypt"].(func(string) string)(password) // Sprig returns its own error text.
	}
	return "$2a$10$" + generateFakeText(s.newRandomSource(name, user, password), 53, "fake", letters+digits)
}

// encryptAES mirrors Sprig's function with a deterministic initialisation vector, so decryptAES can decrypt the result.
func (s *Set) encryptAES(password, plain string) (string, error) {
	if plain == "" {
		return "", nil
	}
	var key [32]byte
	copy(key[:], password)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	vector := generateFakeText(s.newRandomSource("encryptAES", password, plain), aes.BlockSize, "fake", letters+digits)
	message := append([]byte(vector+plain), bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, []byte(vector)).CryptBlocks(message[aes.BlockSize:], message[aes.BlockSize:])
	return base64.StdEncoding.EncodeToString(message), nil
}
