package funcs

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func renderDeterministic(t *testing.T, text string) string {
	t.Helper()
	actual, err := executeTemplate(NewCache().NewSet(4, false).Map(), text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return actual
}

func TestFakesAreDeterministicAndWellFormed(t *testing.T) {
	const cert = `-----BEGIN CERTIFICATE-----\nFAKEFAKEFAKE\S+\n-----END CERTIFICATE-----\n`
	for text, expected := range map[string]string{
		`{{ randAlphaNum 16 }} {{ randAlpha 8 }} {{ randAscii 9 }} {{ randNumeric 8 }} {{ randAlpha 0 }}`: `fake\w{12} fake[a-z]{4} fake\w{5} 1234\d{4} `,
		`{{ randBytes 12 | b64dec }} {{ randInt 3 7 }} {{ shuffle "aab" }}`:                               `fake\w{8} [3-6] (aab|aba|baa)`,
		`{{ uuidv4 }}`: `00000000-0000-4000-8000-[0-9a-f]{12}`,
		`{{ htpasswd "me" "pw" }} {{ bcrypt "pw" }} {{ htpasswd "a:b" "" }}`:                `me:\$2a\$10\$fake\w{49} \$2a\$10\$fake\w{49} invalid username: a:b`,
		`{{ encryptAES "k" "sixteen letters!" }} {{ encryptAES "k" "x" | decryptAES "k" }}`: `\S{64} x`,
		`{{ now }} {{ date "2006" nil }} {{ now | dateModify "-2h" | ago }}`:                `2000-01-01 00:00:00 \+0000 UTC 2000 2h0m0s`,
		`{{ toDate "2006" "1997" | durationRound }} {{ htmlDate 0 }}`:                       `3y 1970-01-01`,
		`{{ keys (dict "c" 1 "a" 2 "b" 3) }}{{ values (dict "c" 1 "a" 2 "b" 3) }}`:          `\[a b c\]\[2 3 1\]`,
		`{{ (genSignedCert "a" (list "10.0.0.1") (list "a") 1 (genCA "ca" 1)).Cert }}`:      cert,
		`{{ $ca := genCAWithKey "ca" 1 (genPrivateKey "ecdsa") }}{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}` +
			`{{ (genSignedCertWithKey "a" nil nil 1 $ca $ca.Key).Key }}`: `-----BEGIN EC PRIVATE KEY-----\nFAKE\S+\n-----END EC PRIVATE KEY-----\n`,
	} {
		actual := renderDeterministic(t, text)
		if !regexp.MustCompile("^" + expected + "$").MatchString(actual) {
			t.Errorf("%s gives %q, expected %s", text, actual, expected)
		}
		if repeated := renderDeterministic(t, text); repeated != actual {
			t.Errorf("%s gives %q, then %q", text, actual, repeated)
		}
	}
}

func TestFakesDependOnlyOnArgumentsAndCallCount(t *testing.T) {
	first, second, _ := strings.Cut(renderDeterministic(t, `{{ randAlpha 20 }} {{ randAlpha 20 }}`), " ")
	if first == second {
		t.Errorf("two calls both give %s", first)
	}
	if actual := renderDeterministic(t, `{{ $_ := randAlpha 19 }}{{ $_ := uuidv4 }}{{ randAlpha 20 }}`); actual != first {
		t.Errorf("other calls turned %s into %s", first, actual)
	}
	for _, call := range []string{`htpasswd "me" "X"`, `genSelfSignedCert "a" nil (list "X") 1`, `genSignedCert "a" nil nil 1 (genCA "X" 1)`} {
		if renderDeterministic(t, "{{"+call+"}}") == renderDeterministic(t, "{{"+strings.Replace(call, "X", "Y", 1)+"}}") {
			t.Errorf("%s ignores a changed argument", call)
		}
	}
}

func TestFakesRejectSameInputAsSprig(t *testing.T) {
	for _, call := range []string{
		`genSelfSignedCert "a" (list "nowhere") nil 1`, `genSelfSignedCert "a" nil (list 1) 1`, `genCAWithKey "a" 1 "junk"`,
		`buildCustomCert "anVuaw==" "anVuaw=="`, `randInt 2 2`, `randBytes -1`,
	} {
		if actual, err := executeTemplate(NewCache().NewSet(4, false).Map(), "{{"+call+"}}", nil); err == nil {
			t.Errorf("%s gives %q", call, actual)
		}
	}
}

func TestRealValueCallsAreRecorded(t *testing.T) {
	set := NewCache().NewSet(4, true)
	actual, err := executeTemplate(set.Map(), `{{ now | date "2006" }} {{ uuidv4 }} {{ lookup "v1" "Secret" "" "" }}`, nil)
	if err != nil || !strings.HasPrefix(actual, time.Now().UTC().Format("2006")) || strings.Contains(actual, "00000000-") {
		t.Errorf("actual %q, %v", actual, err)
	}
	if actual, expected := set.Reset(), []string{"lookup", "now", "uuidv4"}; !slices.Equal(actual, expected) {
		t.Errorf("unsteady functions are %q, expected %q", actual, expected)
	}
}
