package mask

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// maskConfigMapValue returns value as a ConfigMap shows it under key, with *** for each mask.
func maskConfigMapValue(t *testing.T, key, value string) string {
	t.Helper()
	masked := Source(parseManifests(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {%s: %s}}", encodeJSON(key), encodeJSON(value))))
	return replaceMasks(getMap(masked.Manifests[0].Object(), "data")[key].(string))
}

func TestSensitiveNamesAreMasked(t *testing.T) {
	for name, value := range map[string]string{
		"DB_PASSWORD_PROD": "hunter", "passwordAdmin": "4821", "db.password.primary": "correct horse", "API_TOKEN_2": "abc", "PGPASSWORD": "x1",
		"clientSecretStaging": "plain-words", "SECRET_KEY_BASE": "some_words_here", "STRIPE_KEY": "q8Zr2LmX0pW4", "routingKey": "0f3a9c1be47d48a2b6c5d7e8f9012a3b",
		"apiKeyEU": "abcd", "smtp_pass": "1h", "example.com/api-token": "abc", "token": "4821",
		"DB_PASSWORD_USER": "q8Zr2LmX0pW4", "API_TOKEN_SERVER": "q8Zr2LmX0pW4", "DB_PW": "hunter", "DB_CREDS": "q8Zr2LmX0pW4", "WIFI_PSK": "hunter",
		"RABBITMQ_ERLANG_COOKIE": "q8Zr2LmX0pW4", "APP_SECRET": "correct-horse-battery",
	} {
		if actual := maskConfigMapValue(t, name, value); actual != "***" {
			t.Errorf("%s: %s", name, actual)
		}
	}
}

func TestNonSecretSettingsAreNotMasked(t *testing.T) {
	for name, value := range map[string]string{
		"maxTokens": "4096", "MAX_OUTPUT_TOKENS": "128000", "tokensPerMinute": "90000", "routingKey": "orders.created", "tokenTTL": "3600", "refreshToken": "15m",
		"passwordMinLength": "12", "PASSWORD_FILE": "/run/secrets/db", "token": "/var/run/secrets/token", "tokenUrl": "https://id.example.com/token",
		"passwordSecretName": "db2-v1", "tlsSecret": "web-tls", "dbSecret": "oauth2proxy-8h5k2m9t7c", "$$hashKey": "object:504", "topologyKey": "kubernetes.io/hostname",
		"key": "Q-27ccd33e-72f0-4418-957a-a65d9698395e-0", "checksum/secret": "0f3a9c1be47d48a2b6c5d7e8f9012a3b", "password": "${DB_PASSWORD}",
		"token_endpoint_auth_method": "client_secret_basic", "publicKey": "q8Zr2LmX0pW4q8Zr2LmX0pW4", "secretKey": "AWS_SECRET_ACCESS_KEY",
		"TOKEN_REGION": "eu-west-1", "PASSWORD_ITERATIONS": "600000", "CSRF_TOKEN": "disabled", "PASSWORD_HASH": "bcrypt", "TOKEN_USER": "deploy",
		"TLS_KEY": "tls.key", "SSH_KEY": "~/.ssh/id_rsa", "WEBHOOK_SECRET": "webhook-secret",
		"notes.txt": "password required.\ntoken = args.token\nPASSWORD=$pw\nmysql -h db -P 3306 -p\ncurl -u $USER:$PASSWORD host\n",
		"run.sh":    "TOKEN=$(cat /token)\nPASSWORD=\"$1\"\necho cannot read token: retrying\ndocker login --password-stdin registry\n",
		"main.py":   "token = get_token(user)\nif password == other:\n",
		"cert.pem":  "-----BEGIN CERTIFICATE-----\nMIIBq8Zr2LmX0pW4q8Zr2LmX0pW4\n-----END CERTIFICATE-----\n",
		"resource.customizations.health.example.com_A": "token = obj.status.token\n",
	} {
		if actual := maskConfigMapValue(t, name, value); actual != value {
			t.Errorf("%s: %s", name, actual)
		}
	}
}

func TestSecretsInsideTextAreMasked(t *testing.T) {
	const random = "q8Zr2LmX0pW4v7Nc5Tb1Yh6Kd3Fg9Js2Aa4E"
	// Each secret is between « and ».
	for _, template := range []string{
		"[db]\nhost = db\npassword = «two words» ; comment\nport = 5432\n",
		"db.user=app\ndb.password=«a;b&c»\n",
		`{"db": {"password": "«x»", "port": 1}, "apiKey":"«y»"}`,
		"db:\n  password: «x» # comment\n  user: app\n",
		"env:\n- value: «abc»\n  name: API_TOKEN\n",
		"[auth]\ntoken = \"\"\"«a\nb»\"\"\"\napi_keys = [«\"a\", \"b\"»]\n",
		"<db><user>app</user><password>«x y»</password></db>",
		"[OUTPUT]\n    HTTP_User app\n    HTTP_Passwd «hunter2x»\n",
		"db.password:«hunter2x»\n",
		"CREATE USER app WITH PASSWORD '«x y»';",
		"define('DB_PASSWORD', '«x»');",
		"mysql -uroot -p«x» db; redis-cli -h cache -a «y» ping; curl -u admin:«z» host",
		"curl -H 'Authorization: token «" + random + "»' https://api.example.com/user",
		"requirepass «x»\nport 6379\n",
		"run --password «x» --verbose --api-key=«y» --port 1",
		"jdbc:sqlserver://db:1433;user=u;password=«p@ss»;encrypt=true",
		"Server=db;User Id=u;Password=«a b»;Initial Catalog=c",
		"Driver=x;Uid=u;Pwd={«a;b»};",
		"host=db password=«x» sslmode=require",
		"app:«x»@tcp(db:3306)/app",
		"jdbc:oracle:thin:app/«x»@db:1521/app",
		"AccountName=a;AccountKey=«" + random + "==»;EndpointSuffix=b",
		"-----BEGIN RSA PRIVATE KEY-----\n«" + random + "\n" + random + "»\n-----END RSA PRIVATE KEY-----\n",
		"«" + encodeBase64("-----BEGIN PRIVATE KEY-----\n"+random) + "»",
		"https://hooks.slack.com/services/«T0/B0/" + random + "»",
		"https://chat.example.com/hooks/«" + random + "»",
		"use «ghp_" + random + "» or «glpat-" + random + "».",
		"«AKIA" + strings.ToUpper(random[:16]) + "»",
		"«eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0." + random + "»",
		"curl -H 'X-Forwarded: Bearer «" + random + "»'",
	} {
		var expected strings.Builder
		for part := range strings.SplitSeq(template, "»") {
			before, _, hasSecret := strings.Cut(part, "«")
			if expected.WriteString(before); hasSecret {
				expected.WriteString("***")
			}
		}
		if actual := maskConfigMapValue(t, "file", strings.NewReplacer("«", "", "»", "").Replace(template)); actual != expected.String() {
			t.Errorf("actual   %q\nexpected %q", actual, expected.String())
		}
	}
}

func TestAnnotationsThatCopyASecretAreMasked(t *testing.T) {
	manifests := Source(parseManifests(t, `{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {copy: '{"data":{"a":"eA=="}}', kapp.k14s.io/original: x, listed: x, note: x}}}`)).Manifests
	actual := replaceMasks(concatenateJSON(Annotations(manifests, map[string]bool{"listed": true})))
	if expected := `{"copy":"***","kapp.k14s.io/original":"***","listed":"***","note":"x"}`; !strings.Contains(actual, expected) {
		t.Error(actual)
	}
}

func TestInlineValuesUsedInSecretAreMaskedInSpec(t *testing.T) {
	const values = "pin: 4821\nphrase: correct-horse-battery\nhost: db.example.com\nreplicas: 3\n"
	output := SourceWithFlows(parseManifests(t, secretPrefix+"stringData: {a: '4821', b: 'use correct-horse-battery on db.example.com'}\n---\n{kind: A, host: db.example.com}"),
		func() []string { return []string{values} })
	actual := replaceMasks(string(Object(buildHelmApplication(t, "{values: "+encodeJSON(values)+"}"), output.Flows...)))
	if expected := buildHelmApplication(t, `{values: "pin: ***\nphrase: ***\nhost: db.example.com\nreplicas: 3\n"}`); actual != string(expected) {
		t.Error(actual)
	}
}

func TestInlineValuesInsideASecretValueAreMaskedInSpec(t *testing.T) {
	const values = "login: sunflower\nregistry: q8Zr2LmX0pW4\nworkers: 1\n"
	secret := secretPrefix + `stringData: {a: 'pg://u:sunflower@h', b: '{"auth":"` + encodeBase64("u:q8Zr2LmX0pW4") + `"}', c: '1'}`
	output := SourceWithFlows(parseManifests(t, secret), func() []string { return []string{values} })
	actual := replaceMasks(string(Object(buildHelmApplication(t, "{values: "+encodeJSON(values)+"}"), output.Flows...)))
	if expected := buildHelmApplication(t, `{values: "login: ***\nregistry: ***\nworkers: 1\n"}`); actual != string(expected) {
		t.Error(actual)
	}
}

func TestMatcherMatchesNaiveSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	generateText := func(length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = "a\""[r.IntN(2)]
		}
		return string(text)
	}
	for range 200 {
		var m *matcher
		var expected []string
		text := generateText(60)
		for range 10 {
			secret := generateText(minPatternLength + r.IntN(4))
			if m = m.add(secret, pattern{secret: secret}); strings.Contains(text, secret) {
				expected = append(expected, secret)
			}
		}
		slices.Sort(expected)
		if actual := m.findInJSON([]byte(escapeJSON(text))); !slices.Equal(actual, slices.Compact(expected)) {
			t.Fatalf("%s: actual %q, expected %q", text, actual, expected)
		}
	}
}

func TestMaskingAcceptsAnyText(t *testing.T) {
	parts := []string{"password", "name", "value", "--token", "é", " ", "\n", ":", ": ", "=", `"`, `"""`, "'", "{", "}", "[", "]", "<", ">", "|", ";", `\`, "://", "@", "?",
		"@tcp(", "jdbc:oracle:", "/", "-----BEGIN ", "PRIVATE KEY", "-----", "kind: Secret\n", "data:", "key", "/hooks/", "Bearer ", "x"}
	r := rand.New(rand.NewPCG(3, 4))
	for range 4000 {
		var text strings.Builder
		for range r.IntN(12) {
			text.WriteString(parts[r.IntN(len(parts))])
		}
		if actual := maskConfigMapValue(t, "file", text.String()); actual != text.String() && !strings.Contains(actual, "***") {
			t.Fatalf("%q became %q", text.String(), actual)
		}
		Failure(text.String(), slices.Values([][]byte{[]byte(text.String())}))
	}
}

func TestPairedMasksDoNotDependOnValues(t *testing.T) {
	rewrite := func(values ...string) []byte {
		var text []byte
		for _, value := range values {
			text = append(text, computeMask(value)+" "...)
		}
		return NewPairedRewriter("").RewriteMasks(text)
	}
	masks := bytes.Fields(rewrite("a", "b", "a"))
	if !bytes.Equal(rewrite("a", "b", "a"), rewrite("c", "d", "c")) || !bytes.Equal(masks[0], masks[2]) || bytes.Equal(masks[0], masks[1]) {
		t.Errorf("%s", masks)
	}
	if invalid := NewKeyedRewriter("k").RewriteMasks([]byte(recordDefect(computeMask("a"), Undecodable))); !IsInvalidValue(string(invalid)) {
		t.Errorf("%s", invalid)
	}
}
