package mongodb

import (
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const usualLink = `{"id":"0123456789abcdef","key":"spring","workspace":"fedcba9876543210","url":"https://example.com/a?b=c&d=e",` +
	`"title":"Frühling","tags":["one","two"],"created_at":"2026-01-02T03:04:05Z","revision":3}`

func TestJSONComesBackAsItWasStored(t *testing.T) {
	for _, object := range []string{
		usualLink, `{}`, `{"a":[],"b":{},"c":""}`, `{"a":[{"b":[1,-2]},{"c":true}],"d":false,"e":9007199254740993}`,
		`{"a":"\"quoted\""}`, `{"a":["back\\slash"]}`, `{"a":{"b":"line\nbreak"},"c":1}`, `{"a\"b":1}`, `{"a":null}`, `{"a":1.5}`,
	} {
		document, err := fromJSON([]byte(object))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := appendJSON([]byte("x"), document); err != nil || string(got) != "x"+object {
			t.Errorf("%s came back as %s, %v", object, got, err)
		}
	}
}

func BenchmarkJSON(b *testing.B) {
	document, err := fromJSON([]byte(usualLink))
	if err != nil {
		b.Fatal(err)
	}
	b.Run("plain", func(b *testing.B) {
		var object []byte
		for b.Loop() {
			object, _ = appendJSON(object[:0], document)
		}
	})
	b.Run("driver", func(b *testing.B) {
		for b.Loop() {
			_, _ = bson.MarshalExtJSON(document, false, false)
		}
	})
}
