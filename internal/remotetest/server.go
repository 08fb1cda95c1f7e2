// Package remotetest starts real servers on loopback for tests: Git over HTTP
// and SSH, chart repositories and OCI registries. Each stops when its test ends.
package remotetest

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// User is the name that goes with [Options.Password].
const User = "ci"

// Options configure a server's TLS and authentication. The zero value is plain HTTP without authentication.
type Options struct {
	TLS bool
	// ClientCertificate makes a TLS server ask for a certificate.
	ClientCertificate bool
	// Password is required by basic authentication, or Bearer as a token.
	Password, Bearer string
	// Latency is added to every request.
	Latency time.Duration
}

// Request records one HTTP request.
type Request struct {
	Method, Path string
	Header       http.Header
}

// Server is an HTTP server that records its requests.
type Server struct {
	*httptest.Server
	// Host is the address, without a scheme.
	Host string
	// CAFile contains the certificate of a TLS server.
	CAFile string

	options  Options
	mu       sync.Mutex
	requests []Request
}

// Serve starts a server.
func Serve(t testing.TB, handler http.Handler, options Options) *Server {
	t.Helper()
	s := &Server{options: options}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, Request{r.Method, r.URL.Path, r.Header.Clone()})
		s.mu.Unlock()
		time.Sleep(options.Latency)
		if !options.authorize(r) {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(w, "rejected: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	s.Host = s.Listener.Addr().String()
	if !options.TLS {
		s.Start()
		return s
	}
	s.EnableHTTP2, s.TLS = true, &tls.Config{}
	if options.ClientCertificate {
		s.TLS.ClientAuth = tls.RequireAnyClientCert
	}
	s.StartTLS()
	s.CAFile = WriteFile(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	return s
}

func (o Options) authorize(r *http.Request) bool {
	if o.Bearer != "" {
		return r.Header.Get("Authorization") == "Bearer "+o.Bearer
	}
	_, password, _ := r.BasicAuth()
	return o.Password == "" || password == o.Password
}

// Requests returns the requests since the last call.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Credential returns an item of a credentials file that authenticates to every path on the server.
func (s *Server) Credential() string {
	entry := fmt.Sprintf("- {url: %q, plainHTTP: %t, caFile: %q, bearerToken: %q", s.URL, !s.options.TLS, s.CAFile, s.options.Bearer)
	if s.options.Password != "" {
		entry += fmt.Sprintf(", username: %s, password: %q", User, s.options.Password)
	}
	return entry + "}"
}

// Credentials writes a credentials file with the given items, and returns its name.
func Credentials(t testing.TB, items ...string) string {
	t.Helper()
	return WriteFile(t, "credentials.yaml", "credentials:\n"+strings.Join(items, "\n")+"\n")
}

// WriteFile writes a file in a new temporary directory, and returns its name.
func WriteFile(t testing.TB, base, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), base)
	expectNoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func expectNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
