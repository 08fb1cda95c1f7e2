package appset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"dario.cat/mergo"
	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
)

// generateMatrix runs a matrix generator, and rejects a product above the limit before building it.
func (e *expansion) generateMatrix(s *spec, children generatorMap) ([]params, error) {
	// A second generator without placeholders runs once, and its result serves every row.
	isStatic := len(s.Matrix.Generators) == 2 && !bytes.Contains(marshalCanonical(s.Matrix.Generators[1]), []byte(placeholder))
	if !isStatic && len(s.Matrix.Generators) == 2 && e.set.Spec.GoTemplate {
		return e.generateTemplatedMatrix(s.Matrix.Generators, children)
	}
	rows, product := -1, 0
	return e.runGenerator(generators.NewMatrixGenerator(e.wrapWithObserver(children, func(_ *spec, results []params) error {
		switch {
		case rows < 0:
			rows = len(results)
		case isStatic:
			product = rows * len(results)
		default:
			product += len(results)
		}
		return e.MaxApplications.check(product)
	})), s)
}

// generateTemplatedMatrix mirrors Argo CD's MatrixGenerator.GenerateParams for a second generator
// with Go templates, adding template caching, limits and deterministic functions.
func (e *expansion) generateTemplatedMatrix(pair []v1alpha1.ApplicationSetNestedGenerator, children generatorMap) ([]params, error) {
	var specs [2]spec
	if err := json.Unmarshal(marshalCanonical(pair), &specs); err != nil {
		return nil, err
	}
	rows, err := e.runChildGenerator(&specs[0], children)
	if err != nil {
		return nil, fmt.Errorf("first generator of a matrix: %w", err)
	}
	results := []params{}
	for _, row := range rows {
		var columns []params
		second, err := e.renderer.renderGenerator(&specs[1], row)
		if err == nil {
			columns, err = e.runChildGenerator(second, children)
		}
		if err != nil {
			return nil, fmt.Errorf("second generator of a matrix: %w", err)
		}
		if err := e.MaxApplications.check(len(results) + len(columns)); err != nil {
			return nil, err
		}
		for _, column := range columns {
			cell := params{}
			for _, part := range []params{column, row} {
				if err := mergo.Merge(&cell, part, mergo.WithOverride); err != nil {
					return nil, err
				}
			}
			results = append(results, cell)
		}
	}
	return results, nil
}

// runChildGenerator runs one entry of a matrix, with its selector.
func (e *expansion) runChildGenerator(s *spec, children generatorMap) ([]params, error) {
	results, err := generators.Transform(*s, children, v1alpha1.ApplicationSetTemplate{}, e.set, nil, offlineClient{})
	if err != nil {
		return nil, err
	}
	if len(results) != 1 {
		return nil, errors.New("it must name exactly one generator that Argo CD knows")
	}
	return results[0].Params, nil
}
