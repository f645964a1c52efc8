package web

import (
	"slices"

	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// utmNames are both fields of the link form and parameters of its addresses, which alone are stored.
func utmNames() (names []string) {
	for _, field := range new(account.UTMValues).Fields() {
		names = append(names, field.Name)
	}
	return names
}

// fillFromTemplate copies the chosen UTM template into the fields that were left as they were. With a script, the page has done that.
func (x *request) fillFromTemplate(f *fields, was *link.Link) error {
	if f.text("template") == "" {
		return nil
	}
	template, err := x.app.Links.UTMTemplate(x.ctx(), x.actor, f.text("template"))
	if fault.Is(err, fault.NotFound) {
		return fault.Invalid("template", "This template has been deleted. Choose another, or none.")
	}
	for _, field := range template.Fields() {
		if *field.Value != "" && f.text(field.Name) == links.Parameter(was.URL, field.Name) {
			f.Set(field.Name, *field.Value)
		}
	}
	f.Del("template") // so that a form which is shown again can have these fields emptied
	return err
}

// applyUTM writes the UTM fields that were changed into the destination. Rules and variants follow the destination,
// except where they have a value of their own. was is the link as it is stored, or the zero link.
func (f *fields) applyUTM(in *links.Input, was *link.Link) {
	for _, name := range utmNames() {
		if f.Has(name) && f.text(name) != links.Parameter(was.URL, name) {
			in.URL.Value = links.WithParameter(in.URL.Value, name, f.text(name))
		}
	}
	for _, address := range links.Alternatives(&in.Options) {
		added := !slices.Contains(was.Destinations(), *address)
		for _, name := range utmNames() {
			own, before, now := links.Parameter(*address, name), links.Parameter(was.URL, name), links.Parameter(in.URL.Value, name)
			if own == before || own == "" && (added || now != before) {
				*address = links.WithParameter(*address, name, now)
			}
		}
	}
}
