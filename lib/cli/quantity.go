package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// DurationFlag declares a flag that takes a positive duration, such as 90s, 12h or 30d.
func DurationFlag(name, usage string, field *time.Duration) Flag {
	return newFlag(name, usage, durationValue{field})
}

// SizeFlag declares a flag that takes a positive number of bytes, such as 500M or 2GiB.
func SizeFlag(name, usage string, field *int64) Flag {
	return newFlag(name, usage, sizeValue{field})
}

type durationValue struct{ field *time.Duration }

func (v durationValue) String() string          { return strings.Join(v.listArguments(), "") }
func (v durationValue) listArguments() []string { return listIf(*v.field != 0, v.field.String()) }

func (v durationValue) Set(text string) error {
	factor := time.Duration(1)
	if days, found := strings.CutSuffix(text, "d"); found && !strings.ContainsAny(days, "hms") {
		text, factor = days+"h", 24
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 || duration > math.MaxInt64/factor {
		return errors.New("expected a duration, such as 90s, 12h or 30d")
	}
	*v.field = duration * factor
	return nil
}

type sizeValue struct{ field *int64 }

func (v sizeValue) String() string { return strings.Join(v.listArguments(), "") }
func (v sizeValue) listArguments() []string {
	return listIf(*v.field != 0, strconv.FormatInt(*v.field, 10))
}

// Set takes K, M, G and T as powers of 1024, with or without "i" and "B".
func (v sizeValue) Set(text string) error {
	number, unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I"), 1.0
	for i, prefix := range []string{"K", "M", "G", "T"} {
		if digits, found := strings.CutSuffix(number, prefix); found && unit == 1 {
			number, unit = digits, math.Pow(1024, float64(i+1))
		}
	}
	size, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if size *= unit; err != nil || math.IsNaN(size) || size < 1 || size >= 1<<62 {
		return errors.New("expected a size, such as 500M or 2GiB")
	}
	*v.field = int64(size)
	return nil
}
