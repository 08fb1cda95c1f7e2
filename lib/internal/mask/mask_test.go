package mask

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/argocd/tracking"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

func parseManifests(t testing.TB, text string) []manifest.Manifest {
	t.Helper()
	manifests, err := new(manifest.Parser).Split([]byte(text))
	if err != nil {
		t.Fatal(err, text)
	}
	return manifests
}

func concatenateJSON(manifests []manifest.Manifest) string {
	var all strings.Builder
	for _, m := range manifests {
		all.Write(m.JSON)
	}
	return all.String()
}

// renderToStream applies every masking stage from the render output to the stream.
func renderToStream(t *testing.T, namespace, text string) string {
	t.Helper()
	final, _, err := tracking.Apply(tracking.Application{Instance: "web", Namespace: namespace}, Source(parseManifests(t, text)).Manifests)
	if err != nil {
		t.Fatal(err)
	}
	return concatenateJSON(Application(final, nil))
}

func replaceMasks(text string) string {
	return regexp.MustCompile(`masked:[0-9a-f]{16}`).ReplaceAllString(text, "***")
}

func encodeBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

const secretPrefix = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"

func TestSecretValuesAreMaskedAndChangesAlterMasks(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		core := fmt.Sprintf("Q%dzX%x", r.IntN(1000), r.Uint32())
		decorate := []string{"%s", "%s\n", "a&b<%s", `"%s\`, "é %s", "p@ss/%s#", "it's%s", "-----BEGIN KEY-----\n%s0123456789abcdef\n-----END KEY-----\n"}[r.IntN(8)]
		prefix := "user:"[:r.IntN(5)]
		render := func(core string) string {
			value := fmt.Sprintf(decorate, core)
			return secretPrefix + []string{"data: {password: " + encodeBase64(value) + "}", "stringData: {tls.key: " + encodeJSON(value) + "}"}[len(prefix)%2] + fmt.Sprintf(`
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c, annotations: {a: %s}}, data: {plain: %[1]s, json: %s, basic: Basic %s, link: %s, indented: %s}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: child}, spec: {info: [{name: note, value: %[1]s}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: odd, annotations: {kubectl.kubernetes.io/last-applied-configuration: last%[6]s}}, data: {a: "!%[6]s", b: [x%[6]s]}, stringData: y%[6]s}
---
{apiVersion: x.io/v1, kind: Wrapper, metadata: {name: bare}, spec: {apiVersion: v1, kind: Secret, data: {a: "!w%[6]s"}}}
---
{apiVersion: x.io/v1, kind: Wrapper, metadata: {name: w}, spec: {apiVersion: v1, kind: Secret, stringData: {a: z%[6]s}}}
`, encodeJSON(value), encodeJSON(`{"x":`+encodeJSON(value)+`}`), encodeBase64(prefix+value), encodeJSON("/login/"+url.QueryEscape(strings.TrimSpace(value))), encodeJSON(strings.ReplaceAll(value, "\n", "\n  ")), core)
		}
		before, after := renderToStream(t, "web", render(core)), renderToStream(t, "web", render(core+"2"))
		if strings.Contains(before, core) || strings.Contains(before, encodeBase64(prefix + fmt.Sprintf(decorate, core))[4:16]) || strings.Contains(before, secretsAnnotation) {
			t.Fatalf("%q survives in %s", core, before)
		}
		for _, mask := range regexp.MustCompile(`masked:\w+`).FindAllString(before, -1) {
			if strings.Contains(after, mask) && !strings.Contains(decorate, "BEGIN") {
				t.Fatalf("%s is in both\n%s\n%s", mask, before, after)
			}
		}
	}
}

func TestMasksDependOnlyOnIdentityAndValue(t *testing.T) {
	base := renderToStream(t, "web", secretPrefix+"stringData: {a: x}")
	for text, same := range map[string]bool{
		secretPrefix + "data: {a: eA==}":                                                           true,
		secretPrefix + "data: {a: eQ==}\nstringData: {a: x}":                                       true,
		secretPrefix + "data: {a: x}":                                                              false,
		"{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: web}, stringData: {a: x}}": true,
	} {
		if actual := renderToStream(t, "web", text); (actual == base) != same {
			t.Errorf("%s\ngot  %s\nbase %s", text, actual, base)
		}
	}
	if mask := regexp.MustCompile(`masked:\w+`).FindString(base); strings.Contains(renderToStream(t, "other", secretPrefix+"stringData: {a: x}"), mask) {
		t.Error("two namespaces share a mask")
	}
}

func TestRepositorySecretPublicFieldsAreMaskedOnlyAtStreamOutput(t *testing.T) {
	repository := func(password string) string {
		return "apiVersion: v1\nkind: Secret\nmetadata: {name: r, labels: {argocd.argoproj.io/secret-type: repository}}\n" +
			"stringData: {type: git, username: bot, url: 'https://bot:" + password + "@example.com/r'}"
	}
	expected := `"data":{"type":"Z2l0","url":"` + encodeBase64("https://example.com/r") + `","url#credentials":"***","username":"***"}`
	if actual := replaceMasks(concatenateJSON(Source(parseManifests(t, repository("hunter2"))).Manifests)); !strings.Contains(actual, expected) {
		t.Errorf("cached: %s", actual)
	}
	final := renderToStream(t, "web", repository("hunter2"))
	if !strings.Contains(replaceMasks(final), `"data":{"type":"***","url":"***","username":"***"}`) || final == renderToStream(t, "web", repository("hunter3")) {
		t.Errorf("written: %s", final)
	}
}

func TestCommonWordsAreMaskedOnlyInSecrets(t *testing.T) {
	actual := replaceMasks(concatenateJSON(Source(parseManifests(t, secretPrefix+`stringData: {password: postgres, host: db.internal.example, token: elasticsearch}
---
kind: Pod
metadata: {name: elasticsearch-0}
spec: {conf: "user=postgres password=postgres", env: [{name: DB_PASSWORD, value: postgres}], host: db.internal.example, image: postgres}`)).Manifests[1:]))
	if expected := `{"kind":"Pod","metadata":{"name":"elasticsearch-0"},"spec":{"conf":"user=postgres password=***","env":[{"name":"DB_PASSWORD","value":"***"}],"host":"db.internal.example","image":"postgres"}}`; actual != expected {
		t.Error(actual)
	}
}

func TestItemsWithoutKindAreMaskedBeforeCaching(t *testing.T) {
	if actual := replaceMasks(concatenateJSON(Source(parseManifests(t, "{kind: SecretList, items: [{data: {a: eA==}}]}")).Manifests)); actual != `{"data":{"a":"***"}}` {
		t.Error(actual)
	}
}

func TestURLCredentialsAreMasked(t *testing.T) {
	for text, expected := range map[string]string{
		"see redis://:pw@cache:6379/0 now":              "see redis://:***@cache:6379/0 now",
		"postgres://app:a/b@db/x?ssl=on&password=p1":    "postgres://app:***@db/x?ssl=on&password=***",
		"https://ghp_a1B2c3D4e5F6g7H8@example.com/r":    "https://***@example.com/r",
		"https://a:p@ss@one,https://b:q@two":            "https://a:***@one,https://b:***@two",
		"https://example.com/c.tgz?sig=a1&v=2":          "https://example.com/c.tgz?sig=***&v=2",
		"ssh://git@example.com/r https://org@example/r": "",
		"oci://registry:5000/chart@sha256:abc":          "",
		"postgres://$(USER):$(PASSWORD)@db":             "",
	} {
		if expected == "" {
			expected = text
		}
		inManifest := replaceMasks(concatenateJSON(Source(parseManifests(t, "kind: A\nv: "+encodeJSON(text))).Manifests))
		if actual := replaceMasks(Text(text, nil)); actual != expected || !strings.Contains(inManifest, expected) {
			t.Errorf("actual %s and %s, expected %s", actual, inManifest, expected)
		}
	}
}

func buildHelmApplication(t testing.TB, helm string) []byte {
	return parseManifests(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {helm: "+helm+"}}}")[0].JSON
}

func TestInlineValues(t *testing.T) {
	for values, expected := range map[string]string{
		"# db\nauth:\n  password: admin # old\n  user: admin\n": "# db\nauth:\n  password: *** # old\n  user: admin\n",
		"apiKey: \"a\\\"b\"\nsecretKey: not-a-secure-key":       "apiKey: \"***\"\nsecretKey: ***",
		"privateKey: |\n  one\n  two\nsize: 1":                  "privateKey: |\n  ***\nsize: 1",
		"db: {token: abc, port: 1}":                             "db: {token: ***, port: 1}",
		"env:\n- name: API_TOKEN\n  value: abc\n":               "env:\n- name: API_TOKEN\n  value: ***\n",
		"a: &p xyz\npassword: *p":                               "a: &p ***\npassword: *p",
		"password:\n  xyz\nb: 1":                                "password:\n  ***\nb: 1",
		"password: \"a\\tb\n  c\"":                              "***",
		"{{ if .x }}\nclientSecret: abc\ntoken: {{ .t }}":       "{{ if .x }}\nclientSecret: ***\ntoken: {{ .t }}",
		"{{ if .x }}\n- name: TOKEN\n  value: abc":              "{{ if .x }}\n- name: TOKEN\n  value: ***",
		"a: x password='b' c\nd: {e: token=f}\ntoken:\n  g":     "***",
		"args: [--token, abc, --verbose, --password=x]":         "args: [--token, ***, --verbose, --password=***]",
		"existingSecret: db\nsecretName: db\npasswordKey: pw\ntlsSecret: c\ndbSecret: db-creds\nkey: zone\nusePassword: true\ntoken: ''\ntokenTTL: 1h\npassword: ${PW}": "",
		"imagePullSecrets: [registry]\nsecretKeyRef: {name: db, key: password}\ntopologyKey: zone\nautomountServiceAccountToken: false":                                 "",
	} {
		if expected == "" {
			expected = values
		}
		actual := replaceMasks(string(Object(buildHelmApplication(t, "{values: "+encodeJSON(values)+"}"))))
		if actual != string(buildHelmApplication(t, "{values: "+encodeJSON(expected)+"}")) {
			t.Errorf("actual %s\nwant %q", actual, expected)
		}
	}
}

func TestParametersAreMaskedInTheResourceItsErrorsAndItsManifests(t *testing.T) {
	app := buildHelmApplication(t, "{parameters: [{name: db.password, value: hunter2x}, {name: tag, value: v1}], valuesObject: {pin: {password: 1234}}}")
	if actual, expected := replaceMasks(string(Object(app))), buildHelmApplication(t, "{parameters: [{name: db.password, value: '***'}, {name: tag, value: v1}], valuesObject: {pin: {password: '***'}}}"); actual != string(expected) {
		t.Error(actual)
	}
	if actual := replaceMasks(Text("bad value hunter2x on line 1234", app)); actual != "bad value *** on line 1234" {
		t.Error(actual)
	}
	if actual := replaceMasks(concatenateJSON(ExtractInlineSecrets(app).MaskManifests(parseManifests(t, "{kind: A, v: -p hunter2x}")))); actual != `{"kind":"A","v":"-p ***"}` {
		t.Error(actual)
	}
}

func TestInheritedSecretIsMaskedOnlyAtStreamOutput(t *testing.T) {
	child := Source(parseManifests(t, secretPrefix+"stringData: {password: hunter2x}\n---\n"+string(buildHelmApplication(t, "{values: 'motd: hunter2x'}")))).Manifests[1].JSON
	if !strings.Contains(string(child), "motd: hunter2x") {
		t.Errorf("the child cannot render from %s", child)
	}
	if actual := replaceMasks(string(Object(child))); actual != string(buildHelmApplication(t, "{values: 'motd: ***'}")) {
		t.Error(actual)
	}
	if actual := replaceMasks(concatenateJSON(ExtractInlineSecrets(child).MaskManifests(parseManifests(t, "{kind: A, v: hunter2x}")))); actual != `{"kind":"A","v":"***"}` {
		t.Error(actual)
	}
}

func TestJoinMasksSecretsAcrossSources(t *testing.T) {
	all := Join([]Output{Source(parseManifests(t, secretPrefix+"stringData: {password: hunter2!x}")), Source(parseManifests(t, "{kind: A, v: 'auth=hunter2!x now', w: "+encodeBase64("hunter2!x")+"}"))})
	if actual := replaceMasks(concatenateJSON(all[1:])); actual != `{"kind":"A","v":"auth=*** now","w":"***"}` {
		t.Error(actual)
	}
}

func BenchmarkObjectWithoutSecrets(b *testing.B) {
	app := buildHelmApplication(b, "{values: 'existingSecret: db', parameters: [{name: image.tag, value: v1}]}")
	for b.Loop() {
		Object(app)
	}
}
