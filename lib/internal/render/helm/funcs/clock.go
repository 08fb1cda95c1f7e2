package funcs

import (
	"text/template"
	"time"
)

// now records a call of function, and returns a fixed time in January 2000, or the current time if realValues is true.
func (s *Set) now(function string) time.Time {
	s.nondeterministicCalls[function] = true
	if s.realValues {
		return time.Now().UTC()
	}
	if s.AlternateSeed {
		return time.Date(2000, time.January, 2, 1, 1, 1, 0, time.UTC)
	}
	return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
}

// clockFunctions returns date functions that use [Set.now], with UTC as the local zone, as in Argo CD's image.
func (s *Set) clockFunctions() template.FuncMap {
	format := func(function, layout string, date any, zone string) string {
		switch date.(type) {
		case time.Time, *time.Time, int64, int, int32:
		default:
			date = s.now(function)
		}
		if zone == "Local" {
			zone = "UTC"
		}
		return sprigFunctions()["dateInZone"].(func(string, any, string) string)(layout, date, zone)
	}
	inZone := func(layout string, date any, zone string) string { return format("dateInZone", layout, date, zone) }
	parse := func(layout, text string) (time.Time, error) { return time.ParseInLocation(layout, text, time.UTC) }
	return template.FuncMap{
		"now":            func() time.Time { return s.now("now") },
		"date":           func(layout string, date any) string { return format("date", layout, date, "UTC") },
		"htmlDate":       func(date any) string { return format("htmlDate", time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return format("htmlDateInZone", time.DateOnly, date, zone) },
		"dateInZone":     inZone,
		"date_in_zone":   inZone,
		"mustToDate":     parse,
		"toDate": func(layout, text string) time.Time {
			date, _ := parse(layout, text)
			return date
		},
		"ago": s.ago,
		"durationRound": func(duration any) string {
			if date, ok := duration.(time.Time); ok {
				duration = int64(s.now("durationRound").Sub(date))
			}
			return sprigFunctions()["durationRound"].(func(any) string)(duration)
		},
	}
}

func (s *Set) ago(date any) string {
	now := s.now("ago")
	then := now
	switch date := date.(type) {
	case time.Time:
		then = date
	case int64:
		then = time.Unix(date, 0)
	case int:
		then = time.Unix(int64(date), 0)
	}
	return now.Sub(then).Round(time.Second).String()
}
