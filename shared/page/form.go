package page

import (
	"html/template"
	"net/url"
	"slices"
	"strings"
)

// OpenedField is the hidden field that holds Form.Opened.
const OpenedField = "_opened"

// Form is the state of one HTML form: its values, and why they were refused. It serves one rendering.
type Form struct {
	Values url.Values
	// ID prefixes the ids of the fields, where two forms on a page have a field of the same name.
	ID string
	// Opened describes the stored values that an edit form began with. The first field that is drawn posts it back.
	Opened string

	field, problem string
	shown          bool
}

// NewForm returns a form that shows values, which may be nil.
func NewForm(values url.Values) *Form { return &Form{Values: values} }

// Refuse records what is wrong. The message stands beside the named field, or else in the partial "problem".
func (f *Form) Refuse(field, message string) { f.field, f.problem = field, message }

// Refused reports whether the form has an error to show.
func (f *Form) Refused() bool { return f.problem != "" }

// Blames reports whether the error belongs to one of the named fields.
func (f *Form) Blames(names ...string) bool { return slices.Contains(names, f.field) }

// Unshown returns the error if no field has displayed it yet.
func (f *Form) Unshown() string {
	if f.shown {
		return ""
	}
	return f.problem
}

// Field returns the named field for one of the partials that draw a control.
func (f *Form) Field(name, label string) Field {
	field := Field{ID: f.ID + name, Name: name, Label: label, Kind: "text", Value: f.Values.Get(name)}
	field.Opened, f.Opened = f.Opened, ""
	field.refused = f.Refused()
	// The error of a whole row, such as rules[0], stands beside the row's first field.
	if name == f.field || !f.shown && strings.HasPrefix(name, f.field+".") {
		field.Error, f.shown = f.problem, true
	}
	return field
}

// Field is one labelled control.
type Field struct {
	ID, Name, Label, Value, Error         string
	Kind, Hint, Placeholder, Autocomplete string
	Opened                                string
	Required, Focused                     bool
	Options                               []Option

	// refused says that the form has an error, which takes the focus.
	refused bool
}

// Option is an entry of a select.
type Option struct{ Value, Label string }

// fieldFuncs refine a Field in a template's pipeline, which keeps a form's wording in its template.
func fieldFuncs() template.FuncMap {
	return template.FuncMap{
		"kind":         func(kind string, f Field) Field { f.Kind = kind; return f },
		"hint":         func(hint string, f Field) Field { f.Hint = hint; return f },
		"placeholder":  func(text string, f Field) Field { f.Placeholder = text; return f },
		"autocomplete": func(token string, f Field) Field { f.Autocomplete = token; return f },
		"required":     func(f Field) Field { f.Required = true; return f },
		"focused":      func(f Field) Field { f.Focused = !f.refused; return f },
		"options":      func(options []Option, f Field) Field { f.Options = append(f.Options, options...); return f },
		"option": func(value, label string, f Field) Field {
			f.Options = append(f.Options, Option{value, label})
			return f
		},
	}
}
