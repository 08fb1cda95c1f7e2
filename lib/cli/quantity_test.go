package cli

import (
	"testing"
	"time"
)

func TestSizesAndDurations(t *testing.T) {
	for text, expected := range map[string]int64{"7": 7, "2k": 2048, "1.5MiB": 3 << 19, "2GB": 2 << 30, "0": 0, "-1M": 0, "1MK": 0, "NaN": 0, "9e30": 0, "": 0} {
		var actual int64
		if err := (sizeValue{&actual}).Set(text); actual != expected || (err != nil) != (expected == 0) {
			t.Errorf("size %q: actual %d, %v; expected %d", text, actual, err, expected)
		}
	}
	for text, expected := range map[string]time.Duration{"90s": 90 * time.Second, "1.5d": 36 * time.Hour, "30": 0, "-1h": 0, "1h2d": 0, "999999d": 0} {
		var actual time.Duration
		if err := (durationValue{&actual}).Set(text); actual != expected || (err != nil) != (expected == 0) {
			t.Errorf("duration %q: actual %v, %v; expected %v", text, actual, err, expected)
		}
	}
}
