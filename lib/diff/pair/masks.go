package pair

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// maskChecker rejects streams whose masks cannot be compared with each other.
type maskChecker struct {
	// key is the Masks of the unpaired headers, once hasKey is set.
	key    string
	hasKey bool
}

// checkRecord must be called for each record of s when two separate streams are compared.
func (c *maskChecker) checkRecord(s *stream, record fleet.Record) error {
	if header, isHeader := record.(*fleet.Header); isHeader {
		if s.hasPairedMasks = header.Masks == fleet.PairedMasks; s.hasPairedMasks {
			return nil
		}
		if c.hasKey && c.key != header.Masks {
			return errors.New("the streams were rendered with different values of DRYDOCK_MASK_KEY, so their masks cannot be compared: render both with the same key")
		}
		c.key, c.hasKey = header.Masks, true
	}
	if !s.hasPairedMasks {
		return nil
	}
	// The Inputs of a paired stream are not comparable with another stream's either.
	var objects []jsontext.Value
	switch r := record.(type) {
	case *fleet.Application:
		r.Inputs, objects = "", append(slices.Clip(r.Manifests), r.Object)
	case *fleet.Entry:
		r.Inputs, objects = "", r.Manifests
	case *fleet.ControlPlane:
		objects = r.Objects
	case *fleet.ApplicationSet:
		r.Inputs = ""
	case *fleet.Root:
		r.Inputs = ""
	}
	if slices.ContainsFunc(objects, func(object jsontext.Value) bool { return bytes.Contains(object, []byte("masked:")) }) {
		return errors.New("a stream with a baseline contains masks that are comparable only within it: render each side without a baseline")
	}
	return nil
}
