package funcs

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"
	"text/template"
)

// fakePEMPrefix starts the body of a fake key or certificate. Its base64 encoding is "FAKEFAKEFAKE".
const fakePEMPrefix = "\x14\x02\x84\x14\x02\x84\x14\x02\x84"

// certificate has the fields of Sprig's type of that name.
type certificate struct{ Cert, Key string }

func (s *Set) certificateFunctions() template.FuncMap {
	return template.FuncMap{
		"genPrivateKey": s.generatePrivateKey,
		"genCA": func(name string, days int) (certificate, error) {
			return s.issueCertificate("genCA", certificateRequest{name: name, days: days})
		},
		"genCAWithKey": func(name string, days int, key string) (certificate, error) {
			return s.issueCertificate("genCAWithKey", certificateRequest{name: name, days: days, key: key})
		},
		"genSelfSignedCert": func(name string, ips, hosts []any, days int) (certificate, error) {
			return s.issueCertificate("genSelfSignedCert", certificateRequest{name: name, ips: ips, hosts: hosts, days: days})
		},
		"genSelfSignedCertWithKey": func(name string, ips, hosts []any, days int, key string) (certificate, error) {
			return s.issueCertificate("genSelfSignedCertWithKey", certificateRequest{name: name, ips: ips, hosts: hosts, days: days, key: key})
		},
		"genSignedCert": func(name string, ips, hosts []any, days int, ca certificate) (certificate, error) {
			return s.issueCertificate("genSignedCert", certificateRequest{name: name, ips: ips, hosts: hosts, days: days, ca: ca})
		},
		"genSignedCertWithKey": func(name string, ips, hosts []any, days int, ca certificate, key string) (certificate, error) {
			return s.issueCertificate("genSignedCertWithKey", certificateRequest{name, ips, hosts, days, ca, key})
		},
	}
}

type certificateRequest struct {
	name       string
	ips, hosts []any
	days       int
	ca         certificate
	key        string
}

// issueCertificate validates r as Sprig does, and returns a deterministic fake certificate.
func (s *Set) issueCertificate(function string, r certificateRequest) (certificate, error) {
	for _, ip := range r.ips {
		if text, _ := ip.(string); net.ParseIP(text) == nil {
			return certificate{}, fmt.Errorf("%v is not an IP address", ip)
		}
	}
	for _, host := range r.hosts {
		if _, ok := host.(string); !ok {
			return certificate{}, fmt.Errorf("the DNS name %v is not a string", host)
		}
	}
	key := r.key
	if !strings.HasSuffix(function, "WithKey") {
		key = s.generateFakePEM("RSA PRIVATE KEY", function, r)
	} else if block, _ := pem.Decode([]byte(key)); block == nil || !strings.HasSuffix(block.Type, "PRIVATE KEY") {
		return certificate{}, errors.New("the key is not a private key in PEM form")
	}
	return certificate{s.generateFakePEM("CERTIFICATE", function, r), key}, nil
}

func (s *Set) generatePrivateKey(algorithm string) string {
	label, known := map[string]string{"": "RSA ", "rsa": "RSA ", "dsa": "DSA ", "ecdsa": "EC ", "ed25519": ""}[algorithm]
	if !known {
		return sprigFunctions()["genPrivateKey"].(func(string) string)(algorithm) // Sprig returns its own error text.
	}
	return s.generateFakePEM(label+"PRIVATE KEY", "genPrivateKey", algorithm)
}

func (s *Set) generateFakePEM(label, function string, arguments any) string {
	body := generateFakeText(s.newRandomSource(function, label, arguments), 48, fakePEMPrefix, letters)
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: []byte(body)}))
}

// buildCustomCert wraps Sprig's function so that it accepts fake certificates and keys, and returns this package's certificate type.
func buildCustomCert(encodedCert, encodedKey string) (certificate, error) {
	cert, certErr := base64.StdEncoding.DecodeString(encodedCert)
	key, keyErr := base64.StdEncoding.DecodeString(encodedKey)
	built := certificate{string(cert), string(key)}
	if certErr == nil && keyErr == nil && (isFake(cert) || isFake(key)) {
		return built, nil
	}
	results := reflect.ValueOf(sprigFunctions()["buildCustomCert"]).Call([]reflect.Value{reflect.ValueOf(encodedCert), reflect.ValueOf(encodedKey)})
	err, _ := reflect.TypeAssert[error](results[1])
	return built, err
}

func isFake(text []byte) bool {
	block, _ := pem.Decode(text)
	return block != nil && strings.HasPrefix(string(block.Bytes), fakePEMPrefix)
}
