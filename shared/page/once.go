package page

import (
	"crypto/rand"
	"html/template"
)

// OnceField is the hidden field by which control detects a form that is submitted twice.
const OnceField = "_once"

// OnceInput returns that field with a new random value. In a template it is {{once}}.
func OnceInput() template.HTML {
	// The value is letters and digits, so it needs no escaping.
	return template.HTML(`<input type="hidden" name="` + OnceField + `" value="` + rand.Text() + `">`)
}
