package audit

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"waypost/shared/store"
)

// Snapshot is what the log may know of a thing at one moment. A field that it does not list cannot reach the log.
type Snapshot struct {
	// Type, such as "link", is also the first half of an action's name.
	Type, ID, Name string
	// Workspace has the thing in its log, unless it is "". With Admin the administration has it too.
	Workspace string
	Admin     bool
	Fields    []Field
}

// Field is one named value of a snapshot.
type Field struct {
	name         string
	value        json.RawMessage
	secret, user bool
}

// Value is a field that the log shows. The value must encode as JSON.
func Value[T any](name string, value T) Field {
	if v := reflect.ValueOf(value); v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0 {
		return Field{name: name}
	}
	encoded, _ := json.Marshal(value)
	return Field{name: name, value: encoded}
}

// Secret is a field of which the log shows only that it was set, changed or removed.
func Secret(name, value string) Field {
	f := Value(name, value)
	f.secret = true
	return f
}

// UserID is a field that holds the id of an account, which readers get as its address.
func UserID(name, id string) Field {
	f := Value(name, id)
	f.user = true
	return f
}

func (f Field) shown() json.RawMessage {
	if f.secret && f.value != nil {
		return json.RawMessage("true")
	}
	return f.value
}

// Event is one change, before it has an actor. The zero Event leaves no entry.
type Event struct {
	verb    string
	subject store.AuditParty
	logs    []string
	changes []store.AuditChange
}

// Created is the making of a thing.
func Created(s Snapshot) Event { return between("created", s, Snapshot{}, s) }

// Deleted is the end of a thing.
func Deleted(s Snapshot) Event { return between("deleted", s, s, Snapshot{}) }

// Updated is a change to a thing. It leaves no entry if no field differs.
func Updated(was, next Snapshot) Event {
	if e := between("updated", next, was, next); len(e.changes) > 0 {
		return e
	}
	return Event{}
}

// Did is an action that has no values before it, such as a login. The snapshot's fields are its details.
func Did(verb string, s Snapshot) Event { return Created(s).As(verb) }

// As names the action more exactly, as "moved" does in "link.moved".
func (e Event) As(verb string) Event {
	e.verb = verb
	return e
}

// ByAdmin adds the event to the administration's log.
func (e Event) ByAdmin() Event {
	if e.subject.Type != "" {
		e.addLog(store.AdminLog)
	}
	return e
}

func (e *Event) addLog(log string) {
	if log != "" && !slices.Contains(e.logs, log) {
		e.logs = append(slices.Clip(e.logs), log)
	}
}

func between(verb string, subject, was, next Snapshot) Event {
	e := Event{verb: verb, subject: store.AuditParty{Type: subject.Type, ID: subject.ID, Name: subject.Name}}
	e.addLog(next.Workspace)
	e.addLog(was.Workspace)
	for _, f := range subject.Fields {
		if before, after := was.field(f.name), next.field(f.name); !bytes.Equal(before.value, after.value) {
			e.changes = append(e.changes, store.AuditChange{Field: f.name, Before: before.shown(), After: after.shown(), Secret: f.secret, User: f.user})
		}
	}
	if subject.Admin {
		return e.ByAdmin()
	}
	return e
}

func (s Snapshot) field(name string) Field {
	if i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.name == name }); i >= 0 {
		return s.Fields[i]
	}
	return Field{}
}
