package appset

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const placeholder = "{{"

// renderer renders the templates of one ApplicationSet with the same result as Argo CD's
// utils.Render, which parses every string again for each Application. It builds a skeleton
// Application once, and renders only the strings with placeholders in each copy.
type renderer struct {
	ctx  context.Context
	argo utils.Render
	// engine is nil unless the ApplicationSet uses Go templates.
	engine *engine
	// strict is an engine with missingkey=error, created on first use.
	strict    *engine
	skeletons map[*v1alpha1.Application]*v1alpha1.Application
	count     int
	limit     Limit
}

func newRenderer(ctx context.Context, goTemplate bool, options []string) *renderer {
	r := &renderer{ctx: ctx, skeletons: map[*v1alpha1.Application]*v1alpha1.Application{}}
	if goTemplate {
		r.engine = newEngine(ctx, options)
	}
	return r
}

// Replace implements [utils.Renderer].
func (r *renderer) Replace(text string, p params, _ bool, _ []string) (string, error) {
	return r.renderText(text, p)
}

// RenderTemplateParams implements [utils.Renderer].
func (r *renderer) RenderTemplateParams(template *v1alpha1.Application, policy *v1alpha1.ApplicationSetSyncPolicy, p params, _ bool, _ []string) (*v1alpha1.Application, error) {
	r.count++
	if err := cmp.Or(r.limit.check(r.count), context.Cause(r.ctx)); err != nil {
		return nil, err
	}
	if len(p) == 0 {
		// Argo CD leaves the placeholders in.
		return template.DeepCopy(), nil
	}
	skeleton := r.skeletons[template]
	if skeleton == nil {
		// Without Go templates, a placeholder that has no value stays as it is.
		var err error
		if skeleton, err = r.argo.RenderTemplateParams(template, policy, params{"": nil}, false, nil); err != nil {
			return nil, err
		}
		r.skeletons[template] = skeleton
	}
	app := skeleton.DeepCopy()
	// A template has nothing but metadata and a spec.
	if err := r.renderValue(reflect.ValueOf(&app.ObjectMeta), p); err != nil {
		return nil, err
	}
	return app, r.renderValue(reflect.ValueOf(&app.Spec), p)
}

// renderGenerator renders s, the second generator of a matrix, with the parameters p of the first.
func (r *renderer) renderGenerator(s *spec, p params) (*spec, error) {
	if err := context.Cause(r.ctx); err != nil || len(p) == 0 {
		return s, err
	}
	rendered, err := r.argo.RenderGeneratorParams(s, params{"": nil}, false, nil)
	if err != nil {
		return nil, err
	}
	err = r.renderValue(reflect.ValueOf(rendered), p)
	// Argo CD applies the selector without rendering it.
	rendered.Selector = s.Selector
	return rendered, err
}

// renderValues renders a generator's values with p, skipping those that reference the generator's own parameters.
func (r *renderer) renderValues(values map[string]string, p params) error {
	if r.strict == nil {
		r.strict = newEngine(r.ctx, append(slices.Clone(r.engine.options), "missingkey=error"))
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		text, err := r.strict.renderTemplate(values[key], p)
		switch {
		case err == nil:
			values[key] = text
		case strings.Contains(err.Error(), "no entry for key"), strings.Contains(err.Error(), "can't evaluate field"):
			r.strict.failure = nil
		default:
			return err
		}
	}
	return nil
}

func (r *renderer) renderText(text string, p params) (string, error) {
	switch {
	case !strings.Contains(text, placeholder):
		return text, nil
	case r.engine != nil:
		return r.engine.renderTemplate(text, p)
	}
	return r.argo.Replace(text, p, false, nil)
}

// renderValue renders the strings in v, in place.
func (r *renderer) renderValue(v reflect.Value, p params) (err error) {
	switch v.Kind() {
	case reflect.String:
		if text := v.String(); strings.Contains(text, placeholder) {
			text, err = r.renderText(text, p)
			v.SetString(text)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			err = r.renderValue(v.Elem(), p)
		}
	case reflect.Struct:
		err = r.renderStruct(v, p)
	case reflect.Slice:
		for i := 0; i < v.Len() && err == nil; i++ {
			err = r.renderValue(v.Index(i), p)
		}
	case reflect.Interface:
		if !v.IsNil() {
			var rendered reflect.Value
			rendered, err = r.renderCopy(v.Elem(), p)
			v.Set(rendered)
		}
	case reflect.Map:
		if v.Len() > 0 {
			err = r.renderMap(v, p)
		}
	}
	return err
}

func (r *renderer) renderStruct(v reflect.Value, p params) (err error) {
	switch v.Type() {
	case reflect.TypeFor[runtime.RawExtension](), reflect.TypeFor[apiextensionsv1.JSON]():
		return r.renderJSON(v.FieldByName("Raw"), p)
	}
	for i := 0; i < v.NumField() && err == nil; i++ {
		switch field := v.Field(i); {
		case !field.CanSet():
		case field.Kind() == reflect.Map && field.Len() > 0 && v.Type().Field(i).Name == "Values":
			// Only generators have such a map.
			err = r.renderValues(field.Interface().(map[string]string), p)
		default:
			err = r.renderValue(field, p)
		}
	}
	return err
}

// renderCopy returns a rendered copy of v, which need not be settable.
func (r *renderer) renderCopy(v reflect.Value, p params) (reflect.Value, error) {
	settable := reflect.New(v.Type()).Elem()
	settable.Set(v)
	return settable, r.renderValue(settable, p)
}

// renderMap renders the keys and values of v. Every map in an Application has string keys.
func (r *renderer) renderMap(v reflect.Value, p params) error {
	keys := make(map[string]reflect.Value, v.Len())
	for _, key := range v.MapKeys() {
		keys[key.String()] = key
	}
	result := reflect.MakeMapWithSize(v.Type(), v.Len())
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		value, err := r.renderCopy(v.MapIndex(keys[name]), p)
		if err != nil {
			return err
		}
		key, err := r.renderCopy(keys[name], p)
		if err != nil {
			return err
		}
		result.SetMapIndex(key, value)
	}
	v.Set(result)
	return nil
}

func (r *renderer) renderJSON(raw reflect.Value, p params) error {
	if !bytes.Contains(raw.Bytes(), []byte(placeholder)) {
		return nil
	}
	var content any
	if err := json.Unmarshal(raw.Bytes(), &content); err != nil {
		return err
	}
	if err := r.renderValue(reflect.ValueOf(&content), p); err != nil {
		return err
	}
	text, err := json.Marshal(content)
	raw.SetBytes(text)
	return err
}
