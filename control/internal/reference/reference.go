// Package reference lays an OpenAPI document out as one page, which needs no script and no other site.
package reference

import (
	"embed"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"waypost/shared/page"
)

// Page is the name of the template that shows a View.
const Page = "reference"

// SchemaPrefix starts every reference to a named schema.
const SchemaPrefix = "#/components/schemas/"

//go:embed templates
var files embed.FS

// Source is what a page.Set needs to render the Page.
func Source() page.Source { return page.Source{Files: files} }

// View is the data of the Page.
type View struct {
	page.Meta
	Sections []Section
	Objects  []Object
}

// Section is the routes that share a tag.
type Section struct {
	Name, Anchor string
	Routes       []Route
}

// Route is one operation.
type Route struct {
	*huma.Operation
	// Token says whether the route needs one.
	Token        string
	Query, Input []Field
	Answers      []Field
}

// Object is a named schema.
type Object struct {
	Name   string
	Fields []Field
}

// Field is a parameter, a property or an answer. Object names the schema that its Type mentions, if any.
type Field struct {
	Name, Type, Object, About string
	Required                  bool
}

// New returns the view of a document's operations, in the order given.
func New(document *huma.OpenAPI, operations []*huma.Operation) View {
	view := View{Meta: page.Meta{Title: "API reference", Description: document.Info.Description}}
	schemas := document.Components.Schemas
	for _, op := range operations {
		i := slices.IndexFunc(view.Sections, func(s Section) bool { return s.Name == op.Tags[0] })
		if i < 0 {
			i = len(view.Sections)
			view.Sections = append(view.Sections, Section{Name: op.Tags[0], Anchor: strings.ToLower(strings.ReplaceAll(op.Tags[0], " ", "-"))})
		}
		view.Sections[i].Routes = append(view.Sections[i].Routes, routeOf(schemas, op))
	}
	for _, name := range slices.Sorted(maps.Keys(schemas.Map())) {
		view.Objects = append(view.Objects, Object{Name: name, Fields: fieldsOf(schemas, &huma.Schema{Ref: SchemaPrefix + name})})
	}
	return view
}

func routeOf(schemas huma.Registry, op *huma.Operation) Route {
	route := Route{Operation: op, Token: []string{"No token", "Needs a token", "With or without a token"}[len(op.Security)]}
	for _, p := range op.Parameters {
		if p.In != "path" {
			field := fieldOf(p.Name, p.Schema)
			field.About, field.Required = p.Description, p.Required
			route.Query = append(route.Query, field)
		}
	}
	if op.RequestBody != nil {
		route.Input = fieldsOf(schemas, schemaOf(op.RequestBody.Content))
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		answer := op.Responses[status]
		field := fieldOf(strings.Replace(status, "default", "other", 1), schemaOf(answer.Content))
		if field.About = answer.Description; field.Object == "" {
			field.Type = strings.Join(slices.Sorted(maps.Keys(answer.Content)), ", ")
		}
		route.Answers = append(route.Answers, field)
	}
	return route
}

// schemaOf returns the schema of the first media type that has one, which is JSON where there is a choice.
func schemaOf(content map[string]*huma.MediaType) *huma.Schema {
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if schema := content[name].Schema; schema != nil {
			return schema
		}
	}
	return &huma.Schema{}
}

// fieldsOf lists a schema's properties. Those of a named one are in the order of its Go type, which the document does not keep.
func fieldsOf(schemas huma.Registry, schema *huma.Schema) []Field {
	names := slices.Sorted(maps.Keys(schema.Properties))
	if schema.Ref != "" {
		for _, f := range reflect.VisibleFields(schemas.TypeFromRef(schema.Ref)) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			names = append(names, name)
		}
		schema = schemas.SchemaFromRef(schema.Ref)
	}
	var fields []Field
	for _, name := range names {
		if property, ok := schema.Properties[name]; ok {
			field := fieldOf(name, property)
			field.Required = slices.Contains(schema.Required, name)
			fields = append(fields, field)
		}
	}
	return fields
}

func fieldOf(name string, schema *huma.Schema) Field {
	field := Field{Name: name, Type: schema.Type, About: schema.Description}
	switch {
	case schema.Ref != "":
		field.Object = path.Base(schema.Ref)
		field.Type = field.Object
	case schema.Items != nil:
		item := fieldOf(name, schema.Items)
		field.Type, field.Object = "list of "+item.Type, item.Object
	case schema.Format == "date-time":
		field.Type = "time"
	case len(schema.Enum) > 0:
		var values []string
		for _, value := range schema.Enum {
			if text, ok := value.(string); ok {
				values = append(values, text)
			}
		}
		field.Type = strings.Join(values, " | ")
	}
	return field
}
