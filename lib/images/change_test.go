package images

import (
	"fmt"
	"strings"
	"testing"
)

func TestTagsAreComparedOnlyAsVersions(t *testing.T) {
	for _, c := range []struct {
		from, to         string
		major, downgrade bool
	}{
		{"1.2.3", "1.3.0", false, false},
		{"1.9.0", "1.10.0", false, false},
		{"v1.9.0", "2.0.0", true, false},
		{"2.0", "1.9", true, true},
		{"1.2.3", "1.2.2", false, true},
		{"15", "16-alpine", true, false},
		{"1.25.3", "1.25", false, false},
		{"1.25.3", "1.25.3-alpine", false, false},
		{"1.0.0", "1.0.0-rc.1", false, true},
		{"1.0.0-rc.1", "1.0.0", false, false},
		{"9876543", "1234567", false, false},
		{"2.0.0", "latest", false, false},
	} {
		if major, downgrade := compareTags(c.from, c.to); major != c.major || downgrade != c.downgrade {
			t.Errorf("%s to %s: major %t, downgrade %t", c.from, c.to, major, downgrade)
		}
	}
}

func TestImagesPairByLocationThenByRepository(t *testing.T) {
	// A side is "container=image" words.
	parseOccurrences := func(text string) (found []occurrence) {
		for word := range strings.FieldsSeq(text) {
			container, image, _ := strings.Cut(word, "=")
			found = append(found, occurrence{referenceParser{}.parse(image), Use{Container: container}})
		}
		return found
	}
	for _, c := range [][3]string{
		{"a=web:1 b=web:2", "a=web:2 b=web:2", "web:1>web:2 "},
		{"a=web:1 b=web:2", "a=web:2 b=web:1", "web:1>web:2 web:2>web:1 "},
		{"a=web:1", "renamed=web:1", ""},
		{"a=web:1", "renamed=docker.io/library/web:2", "web:1>docker.io/library/web:2 "},
		{"a=web:1", "a=other:1", ">other:1 web:1> "},
		{"a=web:1 b=web:2", "c=web:3", "web:1>web:3 web:2> "},
	} {
		var actual string
		matchImages(parseOccurrences(c[0]), parseOccurrences(c[1]), func(from, to Reference, _ Use) { actual += fmt.Sprintf("%s>%s ", from.Image, to.Image) })
		if actual != c[2] {
			t.Errorf("%s to %s: actual %q, expected %q", c[0], c[1], actual, c[2])
		}
	}
}
