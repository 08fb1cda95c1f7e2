package cli

import (
	"flag"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// Flag is a command-line flag. The type of its value determines how it is
// parsed, completed and forwarded to the renderer.
type Flag struct{ declaration *cli.GenericFlag }

// newFlag declares a flag that sets value. names is its name and any aliases, separated by spaces.
func newFlag(names, usage string, value flag.Value) Flag {
	fields := strings.Fields(names)
	return Flag{&cli.GenericFlag{Name: fields[0], Aliases: fields[1:], Usage: usage, Value: value, Hidden: usage == ""}}
}

func (f Flag) takesValue() bool {
	_, isBool := f.declaration.Value.(boolValue)
	return !isBool
}

// toHelpFlag returns the flag as --help shows it: a boolean flag has no placeholder, and only a true default.
func (f Flag) toHelpFlag() cli.Flag {
	d := f.declaration
	if f.takesValue() {
		return d
	}
	defaultText := d.Value.String()
	return &cli.BoolFlag{Name: d.Name, Aliases: d.Aliases, Usage: d.Usage, Category: d.Category, Hidden: d.Hidden, DefaultText: defaultText, DisableDefaultText: defaultText == "false"}
}

// BoolFlag declares a boolean flag whose default is the current value of field. An empty usage hides it.
func BoolFlag(names, usage string, field *bool) Flag {
	return newFlag(names, usage, boolValue{field: field})
}

// IntFlag declares an integer flag whose default is the current value of field.
func IntFlag(names, usage string, field *int) Flag { return newFlag(names, usage, intValue{field}) }

// DirectoryFlag declares a flag that takes the path of a directory, or an empty string.
func DirectoryFlag(name, usage string, field *string) Flag {
	return newFlag(name, usage, pathValue{optionalTextValue{textValue{field}}, completeDirectories})
}

// ChoiceFlag declares a flag that takes one of choices. Its default is the current value of field.
func ChoiceFlag(names, usage string, field *string, choices ...string) Flag {
	return newFlag(names, usage+": "+strings.Join(choices, ", "), choiceValue{field, choices})
}

// ListFlag declares a repeatable flag that takes comma-separated values. Completion offers suggestions.
func ListFlag(name, usage string, field *[]string, suggestions ...string) Flag {
	return newFlag(name, usage+listUsage, suggestedList{listValue{field, true}, suggestions})
}

// OutputFlag declares the -o flag. Its default is the current value of format.
func OutputFlag(format *string, formats ...string) Flag {
	return ChoiceFlag("output o", "the `FORMAT` of the output", format, formats...)
}

// Suffixes of the usage text of repeatable flags.
const (
	repeatableUsage = " (repeatable)"
	listUsage       = " (repeatable, or with commas)"
)

// requestValue is a flag value that is bound to a field of a fleet.Request.
type requestValue interface {
	flag.Value
	// listArguments returns the flag arguments that, set in order, reproduce the field.
	listArguments() []string
}

// flagCategory is a heading in --help. Its methods declare the renderer's flags under that heading.
type flagCategory string

func (c flagCategory) newFlag(names string, value requestValue, usage string, envVars ...string) Flag {
	declared := newFlag(names, usage, value)
	declared.declaration.Category, declared.declaration.EnvVars = string(c), envVars
	return declared
}

func (c flagCategory) newText(names string, field *string, usage string) Flag {
	return c.newFlag(names, textValue{field}, usage)
}

func (c flagCategory) newDirectory(names string, field *string, usage string, envVars ...string) Flag {
	return c.newFlag(names, pathValue{textValue{field}, completeDirectories}, usage, envVars...)
}

func (c flagCategory) newFile(name string, field *string, usage string) Flag {
	return c.newFlag(name, pathValue{textValue{field}, completeFiles}, usage)
}

func (c flagCategory) newFiles(name string, field *[]string, usage string) Flag {
	return c.newFlag(name, pathValue{listValue{field, false}, completeFiles}, usage+repeatableUsage)
}

// newRepeatable declares a repeatable flag that does not split at commas, which a path or a URL may contain.
func (c flagCategory) newRepeatable(name string, field *[]string, usage string) Flag {
	return c.newFlag(name, listValue{field, false}, usage+repeatableUsage)
}

func (c flagCategory) newList(name string, field *[]string, usage string) Flag {
	return c.newFlag(name, listValue{field, true}, usage+listUsage)
}

func (c flagCategory) newBool(name string, field *bool, usage string) Flag {
	return c.newFlag(name, boolValue{field: field}, usage)
}

// boolValue stores the value of a boolean flag in field or, if inverted, its negation.
type boolValue struct {
	field    *bool
	inverted bool
}

func (v boolValue) String() string          { return strconv.FormatBool(*v.field != v.inverted) }
func (v boolValue) listArguments() []string { return listIf(*v.field, v.String()) }

func (v boolValue) Set(text string) error {
	enabled, err := strconv.ParseBool(text)
	if err != nil {
		return errNotBoolean
	}
	*v.field = enabled != v.inverted
	return nil
}

// listIf returns a list of text alone if condition is true, and otherwise nil.
func listIf(condition bool, text string) []string {
	if !condition {
		return nil
	}
	return []string{text}
}
