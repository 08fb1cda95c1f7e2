package access

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Entry is one item of the credentials file, or one --token.
type Entry struct {
	Prefix Location

	Username, Password, PasswordEnv string
	BearerToken, BearerTokenEnv     string
	// PassCredentials allows sending the secret outside Prefix, for a chart source that also sets passCredentials.
	PassCredentials bool

	SSHKeyFile, SSHPassphraseEnv, KnownHostsFile string
	SSHAgent                                     bool

	CAFile, CertFile, KeyFile string
	PlainHTTP                 bool

	tokenEnv string
}

// HasSecret reports whether the entry contains a password or a token.
func (e *Entry) HasSecret() bool {
	return e.Password != "" || e.PasswordEnv != "" || e.BearerToken != "" || e.BearerTokenEnv != "" || e.tokenEnv != ""
}

// ReadText reads the file name and converts it to UTF-8 according to its byte order mark.
func ReadText(name string) ([]byte, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// readEntries parses the credentials file name. It decodes node by node,
// because the YAML library's errors may quote a password.
func readEntries(name, home string) ([]*Entry, error) {
	content, err := ReadText(name)
	if err != nil {
		return nil, err
	}
	var entries []*Entry
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			line := 1
			_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
			return nil, fmt.Errorf("%s:%d: not valid YAML here or below; put quotes around a value with special characters", name, line)
		}
		var lists map[string][]yaml.Node
		err := document.Decode(&lists)
		items := lists["credentials"]
		if delete(lists, "credentials"); err != nil || len(lists) > 0 {
			return nil, fmt.Errorf(`%s: the file must contain one key, "credentials", with a list`, name)
		}
		for _, item := range items {
			entry, err := decodeEntry(&item)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, item.Line, err)
			}
			entry.resolveFilePaths(filepath.Dir(name), home)
			entries = append(entries, entry)
		}
	}
}

func decodeEntry(item *yaml.Node) (*Entry, error) {
	var e Entry
	var url string
	fields := map[string]any{
		"url": &url, "username": &e.Username, "password": &e.Password, "passwordEnv": &e.PasswordEnv,
		"bearerToken": &e.BearerToken, "bearerTokenEnv": &e.BearerTokenEnv, "passCredentials": &e.PassCredentials,
		"sshKeyFile": &e.SSHKeyFile, "sshPassphraseEnv": &e.SSHPassphraseEnv, "sshAgent": &e.SSHAgent, "knownHostsFile": &e.KnownHostsFile,
		"caFile": &e.CAFile, "certFile": &e.CertFile, "keyFile": &e.KeyFile, "plainHTTP": &e.PlainHTTP,
	}
	var values map[string]yaml.Node
	if item.Decode(&values) != nil {
		return nil, errors.New("an entry must be a mapping that has each field once")
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if fields[key] == nil {
			return nil, fmt.Errorf("the field on line %d is none of %s", value.Line, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if value.Decode(fields[key]) != nil {
			return nil, fmt.Errorf("%s has the wrong type of value", key)
		}
	}
	if url == "" {
		return nil, errors.New("the entry needs a url: the prefix that it may be used for")
	}
	var err error
	if e.Prefix, err = parsePrefix(url); err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	return &e, e.validate()
}

func (e *Entry) validate() error {
	secrets := slices.DeleteFunc([]string{e.Password, e.PasswordEnv, e.BearerToken, e.BearerTokenEnv}, func(s string) bool { return s == "" })
	switch {
	case len(secrets) > 1:
		return errors.New("give only one of password, passwordEnv, bearerToken and bearerTokenEnv")
	case (e.CertFile == "") != (e.KeyFile == ""):
		return errors.New("certFile and keyFile must be set together")
	case e.SSHPassphraseEnv != "" && e.SSHKeyFile == "":
		return errors.New("sshPassphraseEnv needs sshKeyFile")
	}
	return nil
}

// resolveFilePaths resolves relative paths against dir and "~/" against home, so that none
// depends on the working directory, which may be an untrusted checkout.
func (e *Entry) resolveFilePaths(dir, home string) {
	for _, name := range []*string{&e.SSHKeyFile, &e.KnownHostsFile, &e.CAFile, &e.CertFile, &e.KeyFile} {
		if rest, found := strings.CutPrefix(*name, "~/"); found && home != "" {
			*name = filepath.Join(home, rest)
		} else if *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(dir, *name)
		}
	}
}
