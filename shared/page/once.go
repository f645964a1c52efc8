package page

import (
	"crypto/rand"
	"html/template"
)

// OnceField is the hidden field by which control knows a form that arrives twice.
const OnceField = "_once"

// OnceInput returns that field with a new random value. In a template it is {{once}}.
func OnceInput() template.HTML {
	//nolint:gosec // The value is letters and digits.
	return template.HTML(`<input type="hidden" name="` + OnceField + `" value="` + rand.Text() + `">`)
}
