package clickid

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"net/url"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/click"
)

func sample() click.Click {
	return click.Click{
		UnixMilli: 1_767_225_600_123, Link: "0123456789abcdefghij", Rule: 3, Variant: 2, QR: true,
		Browser: "Firefox", System: "Linux", Device: "desktop", Country: "DE", City: click.Unknown, Referrer: "example.org", Language: "de",
	}
}

func TestAnIDGivesItsClickBack(t *testing.T) {
	codec := New("secret")
	rapid.Check(t, func(t *rapid.T) {
		want := click.Click{
			UnixMilli: rapid.Int64Range(0, 1<<47).Draw(t, "time"), Rule: rapid.Byte().Draw(t, "rule"), Variant: rapid.Byte().Draw(t, "variant"),
			Bot: rapid.Bool().Draw(t, "bot"), QR: rapid.Bool().Draw(t, "scan"),
		}
		for _, field := range codec.fields {
			*field(&want) = rapid.OneOf(rapid.Just(click.Unknown), rapid.StringN(1, -1, 255), rapid.StringMatching(`a{255}`)).Draw(t, "text")
		}
		id := codec.Issue(&want)
		if got, err := codec.Read(id); got != want || err != nil || url.QueryEscape(id) != id {
			t.Fatalf("%s gives %+v, %v, want %+v", id, got, err, want)
		}
	})
}

func TestAnIDThatWasHandedOutStaysReadable(t *testing.T) {
	const id = "ARhVhpJd14mDB1uvT11jmXH3nbpmT_adnDpugzeNVIcnv9gnOksfwq5famBobUGbRZ0HYWj-Ta7U6ZNedsYEMV456oYBX_QOwtRgC_5Jc8asg-7mL06D8ZKttAyeco0_veFb6Q"
	if got, err := New("secret").Read(id); got != sample() || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnIDHasOneSpellingAndCannotBeChanged(t *testing.T) {
	codec, c := New("secret"), sample()
	for _, c.Referrer = range []string{"a.org", "ab.org", "abc.org"} { // each number of spare bits
		id := codec.Issue(&c)
		others := []string{"", "A", "AQ", id + "\n", id + "=", id + "A", " " + id, id[:9] + "\r\n" + id[9:], New("another").Issue(&c)}
		for i := range id {
			others = append(others, id[:i])
			for _, letter := range "ABCDQRgh89-_" {
				others = append(others, id[:i]+string(letter)+id[i+1:])
			}
		}
		for _, other := range others {
			if _, err := codec.Read(other); other != id && !errors.Is(err, ErrInvalid) {
				t.Errorf("%q passes for %q: %v", other, id, err)
			}
		}
	}
}

func TestAnIDSaysNothingOfItsVisitor(t *testing.T) {
	codec, c := New("secret"), sample()
	c.Visitor, c.Workspace = 0x1122334455667788, "team"
	first, second := codec.Issue(&c), codec.Issue(&c)
	raw, _ := base64.RawURLEncoding.DecodeString(first)
	record, err := codec.box.Open(raw[1:])
	if err != nil || bytes.Contains(record, binary.LittleEndian.AppendUint64(nil, c.Visitor)[:4]) {
		t.Errorf("the secret's holder reads %q, %v", record, err)
	}
	if got, _ := codec.Read(first); got != sample() || bytes.Contains(raw, []byte(c.Referrer)) || bytes.Contains(raw, []byte(c.Link)) {
		t.Errorf("the id %q holds %+v", raw, got)
	}
	for i := 2; i+8 <= len(first); i++ {
		if first[i:i+8] == second[i:i+8] {
			t.Fatalf("two ids of one visitor can be linked: %s and %s", first, second)
		}
	}
}
