package schemagen

import (
	"encoding/json/jsontext"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// schema is a JSON Schema, or a part of one.
type schema = map[string]any

// deriver turns Go types into schemas. Each named struct becomes a definition.
type deriver struct {
	// tag is the struct tag that names fields: "json" or "yaml".
	tag string
	// isOutput is set for a format that drydock writes: a field is required unless it can
	// be omitted, and unknown ones are allowed. Otherwise it is the reverse.
	isOutput bool
	// customSchemas replaces the schema of a type that has its own encoding, or a fixed set of values.
	customSchemas map[reflect.Type]func(*deriver) schema
	// refinements adds keywords to a definition ("Name") or to a field ("Name.field").
	refinements map[string]schema

	definitions     schema
	types           map[string]reflect.Type
	usedRefinements map[string]bool
}

// deriveFile returns a whole schema. It panics on a refinement that nothing used, which a renamed field would leave.
func (d *deriver) deriveFile(title string, root func(*deriver) schema) schema {
	d.definitions, d.types, d.usedRefinements = schema{}, map[string]reflect.Type{}, map[string]bool{}
	s := root(d)
	for name := range d.refinements {
		if !d.usedRefinements[name] {
			panic("there is no " + name + " to refine")
		}
	}
	s["$schema"], s["title"], s["$defs"] = "https://json-schema.org/draft/2020-12/schema", title, d.definitions
	return s
}

func (d *deriver) deriveType(t reflect.Type) schema {
	if custom := d.customSchemas[t]; custom != nil {
		return custom(d)
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[jsontext.Value]() || kind == reflect.Interface:
		return schema{}
	case kind == reflect.Pointer:
		return d.deriveType(t.Elem())
	case kind == reflect.String:
		return schema{"type": "string"}
	case kind == reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return schema{"type": "integer"}
	case kind == reflect.Slice:
		return schema{"type": "array", "items": d.deriveType(t.Elem())}
	case kind == reflect.Map:
		return schema{"type": "object", "additionalProperties": d.deriveType(t.Elem())}
	case kind == reflect.Struct:
		return d.deriveReference(t)
	}
	panic("no schema for " + t.String())
}

func (d *deriver) deriveReference(t reflect.Type) schema {
	if t.Name() == "" {
		return d.deriveObject(t)
	}
	name := definitionName(t)
	switch d.types[name] {
	case nil:
		d.types[name] = t
		d.definitions[name] = d.deriveObject(t)
	case t:
	default:
		panic("two types are called " + name)
	}
	return schema{"$ref": "#/$defs/" + name}
}

func definitionName(t reflect.Type) string {
	name := t.Name()
	return strings.ToUpper(name[:min(1, len(name))]) + name[min(1, len(name)):]
}

func (d *deriver) deriveObject(t reflect.Type) schema {
	properties, required := schema{}, []string{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get(d.tag), ",")
		if !field.IsExported() || name == "-" || field.Anonymous && name == "" {
			continue
		}
		if name == "" {
			panic(t.String() + "." + field.Name + " has no " + d.tag + " name")
		}
		properties[name] = d.withRefinement(definitionName(t)+"."+name, d.deriveType(field.Type))
		if d.isOutput && !strings.Contains(options, "omit") {
			required = append(required, name)
		}
	}
	s := schema{"type": "object", "properties": properties}
	if len(required) > 0 {
		s["required"] = required
	}
	if !d.isOutput {
		s["additionalProperties"] = false
	}
	return d.withRefinement(definitionName(t), s)
}

func (d *deriver) withRefinement(name string, s schema) schema {
	d.usedRefinements[name] = true
	maps.Copy(s, d.refinements[name])
	return s
}

// constantSchema returns a custom schema that is always the same.
func constantSchema(s schema) func(*deriver) schema {
	return func(*deriver) schema { return maps.Clone(s) }
}

func oneOf[T ~string](values ...T) func(*deriver) schema {
	return constantSchema(schema{"enum": slices.Clone(values)})
}

func requireFields(fields ...string) schema { return schema{"required": fields} }
