// Package linkoption lists the fields of link.Options, so that the API, the link form and files need not name them.
package linkoption

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"waypost/shared/link"
)

// Option is one field of link.Options.
type Option struct {
	// Name is the option's name in JSON, forms and files, and About describes it in the API.
	Name, About string
	// Time, List and Object tell the type of its value.
	Time, List, Object bool
	index              int
}

// All lists the options in the order of their declaration. Editable lists those that a link's owner sets directly.
var (
	All      = declared()
	Editable = slices.DeleteFunc(declared(), func(o Option) bool { return o.About == "" })
)

func declared() (options []Option) {
	for f := range reflect.TypeFor[link.Options]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		isTime := f.Type == reflect.TypeFor[time.Time]()
		options = append(options, Option{
			Name: name, About: f.Tag.Get("about"), index: f.Index[0],
			Time: isTime, List: f.Type.Kind() == reflect.Slice, Object: f.Type.Kind() == reflect.Struct && !isTime,
		})
	}
	return options
}

// Named returns the option with a name, which must exist.
func Named(name string) Option {
	return All[slices.IndexFunc(All, func(o Option) bool { return o.Name == name })]
}

func (o Option) field(in *link.Options) reflect.Value {
	return reflect.ValueOf(in).Elem().Field(o.index)
}

// In returns a pointer to the option's field, for a type switch.
func (o Option) In(options *link.Options) any { return o.field(options).Addr().Interface() }

// IsSet reports whether the option is turned on.
func (o Option) IsSet(options *link.Options) bool {
	var only link.Options
	Copy(&only, options, o)
	return !only.Plain()
}

// Copy copies the given options, and leaves the others as they are.
func Copy(to, from *link.Options, options ...Option) {
	for _, o := range options {
		o.field(to).Set(o.field(from))
	}
}
