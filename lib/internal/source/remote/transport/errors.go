package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// StatusError is an unsuccessful HTTP status. It omits the response body, which may contain a credential or vary between runs.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	hint := "check the URL"
	switch {
	case e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden:
		hint = "give a valid credential for this URL with --token or --credentials"
	case e.Code == http.StatusNotFound:
		hint = "check the URL and the version; if it is private, give a credential with --token or --credentials"
	case isTransient(e.Code):
		hint = "try again later"
	}
	return fmt.Sprintf("the server returned %d %s; %s", e.Code, http.StatusText(e.Code), hint)
}

var (
	errTimeout          = errors.New("the request timed out; try again, or raise --fetch-timeout")
	errTooLarge         = errors.New("the response is larger than the limit")
	errConnectionClosed = errors.New("the connection closed before the response was complete; try again")
)

// IsLimitExceeded reports whether err is about --max-fetch-size or --fetch-timeout.
func IsLimitExceeded(err error) bool {
	return errors.Is(err, errTooLarge) || errors.Is(err, errTimeout)
}

// DescribeError rewrites a network or registry error with a suggested fix, and
// without queries, local ports, name servers or timestamps.
func DescribeError(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return &StatusError{response.StatusCode}
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("the host %s cannot be found; check the URL and the network, or use --offline or --repo-map", lookup.Name)
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return errors.New("the server's certificate has expired or is not valid yet")
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; for a private authority, name its caFile in --credentials", untrusted.Err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return errors.New("the server does not support TLS; use an http:// URL or, for a registry, plainHTTP in --credentials")
	}
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, errdef.ErrNotFound):
		return &StatusError{http.StatusNotFound}
	case errors.Is(err, errdef.ErrTooManyPages):
		return fmt.Errorf("the list of tags has more than the limit of %d pages; name an exact version", maxTagPages)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return &StatusError{http.StatusUnauthorized}
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return errTimeout
	case isConnectionClosed(err):
		return errConnectionClosed
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s: %w; check the URL, the network and the credentials", operation.Op, operation.Err)
	}
	// Errors of the registry client start with the final URL, which may contain a signature.
	if request, cause, found := strings.Cut(err.Error(), `": `); found && strings.Contains(request, ` "http`) {
		if inner := errors.Unwrap(err); inner != nil {
			return DescribeError(inner)
		}
		return fmt.Errorf("%s; the registry's response was corrupt or replaced, so try again", cause)
	}
	return err
}

func isConnectionClosed(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) ||
		strings.Contains(err.Error(), "stream error: ") // Package http does not export the type of HTTP/2's resets.
}
