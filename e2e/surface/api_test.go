package surface

import (
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

// document is the part of OpenAPI that a client depends on.
type document struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	OperationID string
	Parameters  []struct {
		In, Name string
		Required bool
		Schema   *schema
	}
	RequestBody body
	Responses   map[string]body
}

type body struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref        string          `json:"$ref"`
	Type       json.RawMessage // a name, or a list of names
	Default    json.RawMessage
	Enum       []json.RawMessage
	Required   []string
	Properties map[string]*schema
	Items      *schema
	// AdditionalProperties is a schema for a map, and a boolean for a struct.
	AdditionalProperties json.RawMessage
}

var word = regexp.MustCompile(`\w+`)

func (f facts) addAPI(t *testing.T, s *stack.Stack) {
	d := stack.Decode[document](t, s.Client().Get(t, "/api/v1/openapi.json").Expect(t, http.StatusOK))
	inputs, outputs := fields{f, d.Components.Schemas, true}, fields{f, d.Components.Schemas, false}
	for address, methods := range d.Paths {
		for method, op := range methods {
			route := strings.ToUpper(method) + " " + address
			f.add("%s", route)
			f.add("%s is called %s", route, op.OperationID)
			for _, p := range op.Parameters {
				inputs.add(route+" "+p.In+" "+p.Name, p.Schema)
				if p.Required && p.In != "path" {
					f.require(route, p.In+" "+p.Name)
				}
			}
			inputs.addBody(route+" takes", op.RequestBody)
			for status, response := range op.Responses {
				if status == "default" {
					outputs.addBody("an error is", response)
				} else {
					f.add("%s answers %s", route, status)
					outputs.addBody(route+" answers "+status, response)
				}
			}
		}
	}
}

// fields adds a fact for each field of a schema. It spells references out, since their names are not on the wire.
type fields struct {
	facts   facts
	schemas map[string]*schema
	input   bool
}

func (w fields) addBody(subject string, b body) {
	for mediaType, content := range b.Content {
		w.facts.add("%s %s", subject, mediaType)
		if mediaType == "application/json" {
			w.add(subject+" $", content.Schema)
		}
	}
}

func (w fields) add(subject string, s *schema) {
	if s == nil {
		return
	}
	if s.Ref != "" {
		s = w.schemas[path.Base(s.Ref)]
	}
	// An input may come to take more types. An answer may not come to have more.
	types := word.FindAllString(string(s.Type), -1)
	if !w.input && types != nil {
		types = []string{strings.Join(types, " or ")}
	}
	for _, name := range types {
		w.facts.add("%s: %s", subject, name)
	}
	if types == nil || w.input && s.Properties != nil {
		w.facts.add("%s", subject)
	}
	if s.Default != nil {
		w.facts.add("%s defaults to %s", subject, s.Default)
	}
	for _, value := range s.Enum {
		w.facts.add("%s may be %s", subject, value)
	}
	for _, name := range s.Required {
		if w.input {
			w.facts.require(subject, name)
		}
	}
	for name, property := range s.Properties {
		w.add(subject+"."+name, property)
	}
	w.add(subject+"[]", s.Items)
	if values := new(schema); json.Unmarshal(s.AdditionalProperties, values) == nil {
		w.add(subject+".*", values)
	}
}
