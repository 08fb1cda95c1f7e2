package funcs

import "fmt"

// GoString returns the text that seeds a fake certificate. Saved streams contain the
// fake values, so it must not follow the names of the type or its fields.
func (r certificateRequest) GoString() string {
	return fmt.Sprintf("funcs.request{name:%q, ips:%#v, hosts:%#v, days:%d, ca:funcs.certificate{Cert:%q, Key:%q}, key:%q}",
		r.name, r.ips, r.hosts, r.days, r.ca.Cert, r.ca.Key, r.key)
}
