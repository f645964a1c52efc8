// Package linktest makes sample links by reflection, so that tests cover a new field without naming it.
package linktest

import (
	"fmt"
	"iter"
	"reflect"
	"strings"
	"time"

	"waypost/shared/link"
)

// samples holds, by field name, values for the fields that must pass validation.
var samples = map[string]any{
	"Domain": "go.example", "Key": "sample", "ExpiresAt": time.Date(2091, 2, 3, 4, 5, 0, 0, time.UTC),
	"RedirectStatus": 308, "Countries": "DE", "Systems": "iOS", "Devices": "mobile", "Languages": "pt-BR",
}

// Full returns a link in which no field is empty, at any depth, and which Clean leaves as it is.
func Full() (l link.Link) {
	fill("", reflect.ValueOf(&l).Elem())
	return l
}

// EachOption yields the name of each field of link.Options, and options in which only that field is set.
func EachOption() iter.Seq2[string, link.Options] {
	return func(yield func(string, link.Options) bool) {
		for f := range reflect.TypeFor[link.Options]().Fields() {
			var o link.Options
			fill(f.Name, reflect.ValueOf(&o).Elem().FieldByIndex(f.Index))
			if !yield(f.Name, o) {
				return
			}
		}
	}
}

// fill derives a value from the field's name, so that two fields which are mixed up differ.
func fill(name string, v reflect.Value) {
	switch sample, ok := samples[name]; {
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(name, v.Index(0))
	case ok:
		v.Set(reflect.ValueOf(sample).Convert(v.Type()))
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2090, 1, 2, 3, int(name[0]), 0, 0, time.UTC)))
	case v.Kind() == reflect.Struct:
		for f, member := range v.Fields() {
			fill(f.Name, member)
		}
	case v.Kind() == reflect.String:
		v.SetString("https://example.com/" + strings.ToLower(name))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(len(name)))
	default:
		panic(fmt.Sprintf("linktest has no sample for %s, a %s", name, v.Type()))
	}
}
