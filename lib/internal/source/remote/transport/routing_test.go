package transport

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
)

// These tests ask where a connection would go, and open none.

func TestProxyVariablesComeFromTheHook(t *testing.T) {
	env := map[string]string{"HTTPS_PROXY": "http://secure.test:3128", "http_proxy": "plain.test:8080", "NO_PROXY": ".inside.test"}
	client, err := New(Options{}, &access.Policy{}, func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	transport, err := client.getTransport(access.Location{}, access.Location{})
	if err != nil {
		t.Fatal(err)
	}
	for target, expected := range map[string]string{"https://a.test": "http://secure.test:3128", "http://a.test": "http://plain.test:8080", "https://a.inside.test": "<nil>"} {
		parsed, _ := url.Parse(target)
		if proxy, err := transport.Proxy(&http.Request{URL: parsed}); err != nil || fmt.Sprint(proxy) != expected {
			t.Errorf("%s goes through %v (%v), expected %s", target, proxy, err, expected)
		}
	}
}

func TestLinkLocalAddressesAreRejected(t *testing.T) {
	for address, rejected := range map[string]bool{"169.254.1.1:80": true, "[::ffff:169.254.1.1]:80": true, "[fe80::1%eth0]:80": true, "10.0.0.1:443": false, "127.0.0.1:80": false} {
		if err := rejectMetadataAddress(address); (err != nil) != rejected {
			t.Errorf("%s: %v", address, err)
		}
	}
}
