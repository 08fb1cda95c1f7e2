package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Options contains the values of --allow-url, the input stream's --allow-url, --token and --credentials.
type Options struct {
	AllowURLs, StreamAllowURLs, Tokens []string
	Credentials                        string
}

// Policy contains the allow-lists and the credentials of one run. It is immutable.
type Policy struct {
	// allowed and streamAllowed are allow-lists. An empty one allows everything.
	allowed, streamAllowed []Location
	// entries have the longest prefix first.
	entries []*Entry
	getenv  func(string) string
}

// Load parses options and its credentials file. Environment variables and key files are read only when a fetch needs them.
func Load(options Options, getenv func(string) string) (*Policy, error) {
	p := &Policy{getenv: getenv}
	var err error
	if p.allowed, err = parsePrefixes(options.AllowURLs); err != nil {
		return nil, fmt.Errorf("--allow-url: %w", err)
	}
	if p.streamAllowed, err = parsePrefixes(options.StreamAllowURLs); err != nil {
		return nil, fmt.Errorf("the stream's --allow-url: %w", err)
	}
	for _, pair := range options.Tokens {
		// Errors do not quote pair, which may contain the token itself by mistake.
		raw, variable, _ := strings.Cut(pair, "=")
		if variable == "" {
			return nil, errors.New("--token takes URL_PREFIX=VARIABLE, where VARIABLE is the name of an environment variable")
		}
		prefix, err := parsePrefix(raw)
		if err != nil {
			return nil, fmt.Errorf("--token: %w", err)
		}
		p.entries = append(p.entries, &Entry{Prefix: prefix, tokenEnv: variable})
	}
	if options.Credentials != "" {
		entries, err := readEntries(options.Credentials, getenv("HOME"))
		if err != nil {
			return nil, fmt.Errorf("--credentials: %w", err)
		}
		p.entries = append(p.entries, entries...)
	}
	slices.SortStableFunc(p.entries, func(a, b *Entry) int { return len(b.Prefix.normalizePath()) - len(a.Prefix.normalizePath()) })
	return p, nil
}

func parsePrefixes(rawPrefixes []string) ([]Location, error) {
	var prefixes []Location
	for _, raw := range rawPrefixes {
		prefix, err := parsePrefix(raw)
		if err != nil {
			return nil, err
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

// DescribeRestrictions returns the network limits for the stream header, without credentials. An invalid allow-list allows nothing.
func DescribeRestrictions(allowURLs []string, offline bool) fleet.Restrictions {
	prefixes, err := parsePrefixes(allowURLs)
	restrictions := fleet.Restrictions{Offline: offline || err != nil}
	for _, prefix := range prefixes {
		restrictions.AllowURLs = append(restrictions.AllowURLs, prefix.String())
	}
	return restrictions
}

// CheckAllowed returns an error unless every allow-list covers location.
func (p *Policy) CheckAllowed(location Location) error {
	switch {
	case !isAllowed(p.allowed, location):
		return fmt.Errorf("%s is under no --allow-url prefix; add one if it may be fetched", location)
	case !isAllowed(p.streamAllowed, location):
		return fmt.Errorf("%s is under no --allow-url prefix that the stream was rendered with; add one to `kubectl drydock-render` if it may be fetched", location)
	}
	return nil
}

func isAllowed(prefixes []Location, location Location) bool {
	return len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix Location) bool { return prefix.covers(location) })
}

// FindEntry returns the longest-prefix entry that covers location and satisfies predicate, or nil. One
// entry can therefore set a host's CA while others set passwords for its paths.
func (p *Policy) FindEntry(location Location, predicate func(*Entry) bool) *Entry {
	for _, entry := range p.entries {
		if predicate(entry) && entry.Prefix.covers(location) {
			return entry
		}
	}
	return nil
}

// ResolveRegistry returns the location of an OCI repository, as [PlainOCI] if an entry asks for that.
func (p *Policy) ResolveRegistry(location Location) Location {
	location.Scheme = PlainOCI
	if p.FindEntry(location, func(e *Entry) bool { return e.PlainHTTP }) == nil {
		location.Scheme = OCI
	}
	return location
}

// Secret is an HTTP credential. A --token sets both Password and Bearer, since servers accept one or the other.
type Secret struct {
	Username, Password string
	Bearer             string
}

// tokenUsername is the user name for a token sent as a password. GitHub requires this name; most servers accept any.
const tokenUsername = "x-access-token"

// ReadSecret returns the password or token of an entry that [Entry.HasSecret].
func (p *Policy) ReadSecret(e *Entry) (Secret, error) {
	if e.tokenEnv != "" {
		token := strings.TrimSpace(p.getenv(e.tokenEnv))
		if token == "" {
			return Secret{}, fmt.Errorf("the variable that --token names for %s is not set; give its name, without a $", e.Prefix)
		}
		if user, password, found := strings.Cut(token, ":"); found {
			return Secret{Username: user, Password: password}, nil
		}
		return Secret{Username: tokenUsername, Password: token, Bearer: token}, nil
	}
	password, err := p.resolveSecretValue(e, e.Password, e.PasswordEnv, "passwordEnv")
	if err != nil {
		return Secret{}, err
	}
	bearer, err := p.resolveSecretValue(e, e.BearerToken, e.BearerTokenEnv, "bearerTokenEnv")
	secret := Secret{Username: e.Username, Password: password, Bearer: bearer}
	if password != "" && secret.Username == "" {
		secret.Username = tokenUsername
	}
	return secret, err
}

// ReadPassphrase returns the passphrase of the SSH key of e, or "".
func (p *Policy) ReadPassphrase(e *Entry) (string, error) {
	return p.resolveSecretValue(e, "", e.SSHPassphraseEnv, "sshPassphraseEnv")
}

func (p *Policy) resolveSecretValue(e *Entry, literal, variable, field string) (string, error) {
	if variable != "" {
		if literal = p.getenv(variable); literal == "" {
			return "", fmt.Errorf("the variable that %s names for %s is not set", field, e.Prefix)
		}
	}
	return strings.TrimRight(literal, "\r\n"), nil
}
