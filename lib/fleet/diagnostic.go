package fleet

import "fmt"

// Severity ranks a finding.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Diagnostic is one finding, about the fleet or about one Application.
type Diagnostic struct {
	Scope
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Message  string   `json:"message"`
	// Application is "namespace/name", where the finding is about one.
	Application string `json:"application,omitzero"`
	File        string `json:"file,omitzero"`
	Line        int    `json:"line,omitzero"`
}

// WithLocation returns d with its file and line set. Line 0 means unknown.
func (d Diagnostic) WithLocation(file string, line int) Diagnostic {
	d.File, d.Line = file, line
	return d
}

// Code is the stable name of a kind of finding. Every code is declared in this package.
type Code string

// CodeInfo documents a code.
type CodeInfo struct {
	Code     Code
	Severity Severity
	// Meaning describes the problem, and Remedy how to fix it.
	Meaning, Remedy string
}

// registry is filled while the package's variables are initialised, and only read afterwards.
var registry = map[Code]CodeInfo{}

func registerCode(code Code, severity Severity, meaning, remedy string) Code {
	registry[code] = CodeInfo{code, severity, meaning, remedy}
	return code
}

// Newf makes a finding with the code's default severity.
func (c Code) Newf(format string, args ...any) Diagnostic {
	return Diagnostic{Severity: registry[c].Severity, Code: c, Message: fmt.Sprintf(format, args...)}
}

// WithDefaultLocation returns d with the location place, unless d already has a file.
func (d Diagnostic) WithDefaultLocation(place Place) Diagnostic {
	if d.File != "" {
		return d
	}
	return d.WithLocation(place.File, place.Line)
}
