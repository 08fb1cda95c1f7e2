package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const schemaURL = "file:///values.schema.json"

// validateValues checks values against the schemas of a chart and its subcharts.
// Caching compiled schemas saves 7% of CPU time on alphagov/govuk-helm-charts.
func (e *Engine) validateValues(c *chart.Chart, values map[string]any) error {
	var failures []error
	if c.Schema != nil {
		schema, err := e.schemas.Do(string(c.Schema), func() (*jsonschema.Schema, int, error) {
			schema, err := compileSchema(c.Schema)
			return schema, len(c.Schema), sortValidationError(err)
		})
		if err != nil {
			failures = append(failures, fmt.Errorf("%s/values.schema.json: %w", c.ChartFullPath(), err))
		} else if err := schema.Validate(values); err != nil {
			_, causes, _ := strings.Cut(sortValidationError(err).Error(), "\n")
			failures = append(failures, fmt.Errorf("the values do not meet %s/values.schema.json:\n%s", c.ChartFullPath(), causes))
		}
	}
	for _, sub := range c.Dependencies() {
		if subValues, ok := values[sub.Name()].(map[string]any); ok {
			failures = append(failures, e.validateValues(sub, subValues))
		}
	}
	return errors.Join(failures...)
}

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(offlineSchemaLoader{})
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// offlineSchemaLoader resolves a URN $ref to a schema that accepts any value, as Helm does, and rejects files and URLs.
type offlineSchemaLoader struct{}

func (offlineSchemaLoader) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		return true, nil
	}
	return nil, errors.New("a $ref to an external schema is not allowed: inline it, or set skipSchemaValidation")
}

// sortValidationError sorts the causes of a validation error, which arrive in map order.
func sortValidationError(err error) error {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		invalid.Err = sortValidationError(invalid.Err)
	} else if firstErr, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		sortCauses(firstErr)
	}
	return err
}

func sortCauses(firstErr *jsonschema.ValidationError) {
	if extra, ok := firstErr.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	messages := map[*jsonschema.ValidationError]string{}
	for _, cause := range firstErr.Causes {
		sortCauses(cause)
		messages[cause] = cause.Error()
	}
	slices.SortFunc(firstErr.Causes, func(a, b *jsonschema.ValidationError) int { return strings.Compare(messages[a], messages[b]) })
}
