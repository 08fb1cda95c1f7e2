package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// An empty value is nearly always an unset shell variable, and taking the default would hide that.
var errEmptyValue = errors.New("the value is empty")

var errNotBoolean = errors.New("expected true or false")

type textValue struct{ field *string }

func (v textValue) String() string          { return *v.field }
func (v textValue) listArguments() []string { return listIf(*v.field != "", *v.field) }

func (v textValue) Set(text string) error {
	if *v.field = text; text == "" {
		return errEmptyValue
	}
	return nil
}

// optionalTextValue is a textValue that accepts an empty string.
type optionalTextValue struct{ textValue }

func (v optionalTextValue) Set(text string) error {
	*v.field = text
	return nil
}

type intValue struct{ field *int }

func (v intValue) String() string { return strconv.Itoa(*v.field) }

func (v intValue) Set(text string) error {
	number, err := strconv.ParseInt(text, 0, 0)
	if err != nil {
		return errors.New("expected an integer")
	}
	*v.field = int(number)
	return nil
}

type listValue struct {
	field        *[]string
	splitsCommas bool
}

func (v listValue) String() string          { return strings.Join(*v.field, ",") }
func (v listValue) listArguments() []string { return *v.field }

func (v listValue) Set(text string) error {
	items := []string{text}
	if v.splitsCommas {
		items = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	}
	if text == "" || len(items) == 0 {
		return errEmptyValue
	}
	*v.field = append(*v.field, items...)
	return nil
}

// suggestedList is a listValue with values that completion offers.
type suggestedList struct {
	listValue
	suggestions []string
}

func (v suggestedList) listCompletions(context.Context, *Invocation) ([]string, directive) {
	return v.suggestions, completeNothing
}

type countValue struct{ field *int }

func (v countValue) String() string          { return strings.Join(v.listArguments(), "") }
func (v countValue) listArguments() []string { return listIf(*v.field != 0, strconv.Itoa(*v.field)) }

func (v countValue) Set(text string) (err error) {
	if *v.field, err = strconv.Atoi(text); err != nil || *v.field < 0 {
		return errors.New("expected a whole number, 0 or more")
	}
	return nil
}

type shardValue struct{ field *fleet.Shard }

func (v shardValue) String() string { return strings.Join(v.listArguments(), "") }
func (v shardValue) listArguments() []string {
	return listIf(*v.field != fleet.Shard{}, v.field.String())
}

func (v shardValue) Set(text string) (err error) {
	*v.field, err = fleet.ParseShard(text)
	return err
}

type checksValue struct{ field *[]fleet.Check }

func (v checksValue) String() string { return strings.Join(v.listArguments(), ",") }

func (v checksValue) listArguments() (names []string) {
	for _, check := range *v.field {
		names = append(names, string(check))
	}
	return names
}

func (checksValue) listCompletions(context.Context, *Invocation) ([]string, directive) {
	all := fleet.AllChecks()
	return append(checksValue{&all}.listArguments(), "all"), completeNothing
}

// Set stores the checks in canonical order, so that equivalent requests produce identical streams.
func (v checksValue) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		switch check := fleet.Check(name); {
		case name == "all":
			*v.field = fleet.AllChecks()
		case slices.Contains(fleet.AllChecks(), check):
			*v.field = slices.DeleteFunc(fleet.AllChecks(), func(c fleet.Check) bool { return c != check && !slices.Contains(*v.field, c) })
		default:
			return fmt.Errorf("expected all, or any of %v", fleet.AllChecks())
		}
	}
	return nil
}

type choiceValue struct {
	field   *string
	choices []string
}

func (v choiceValue) String() string { return *v.field }
func (v choiceValue) listCompletions(context.Context, *Invocation) ([]string, directive) {
	return v.choices, completeNothing
}

func (v choiceValue) Set(text string) error {
	if !slices.Contains(v.choices, text) {
		return fmt.Errorf("expected one of %s", strings.Join(v.choices, ", "))
	}
	*v.field = text
	return nil
}
