package yourls

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// answer is the outcome of an action, ready for any format.
type answer struct {
	status int
	fields []field
	// simple is the whole body in the format of that name.
	simple string
}

// field is a text, a number or a group. Fields are lists and not structs because
// their order differs between answers, and the names of listed links are counted up.
type field struct {
	name, value string
	numeric     bool
	members     []field
}

func text(name, value string) field { return field{name: name, value: value} }

func number(name string, n int64) field {
	return field{name: name, value: strconv.FormatInt(n, 10), numeric: true}
}

func group(name string, members ...field) field { return field{name: name, members: members} }

var (
	callbackName = regexp.MustCompile(`^[A-Za-z0-9_$.]+$`)
	codePoint    = regexp.MustCompile(`u[0-9A-Fa-f]{4}`)
)

func validCallback(name string) bool {
	return callbackName.MatchString(name) && !codePoint.MatchString(name)
}

// write sends the answer. A callback is repeated as the last field in every format, and an unknown format is simple.
func (a answer) write(w http.ResponseWriter, format, callback string, hasCallback bool) {
	root := group("root", a.fields...)
	if hasCallback {
		root.members = append(root.members, text("callback", callback))
	}
	media, body := "text/plain", a.simple
	switch format {
	case "xml":
		media, body = "application/xml", xml.Header+root.xml()+"\n"
	case "json":
		media, body = "application/json", root.json()
	case "jsonp":
		media, body = "application/javascript", callback+"("+root.json()+")"
		if hasCallback && !validCallback(callback) {
			a.status, body = http.StatusBadRequest, group("", text("errorCode", "400"), text("error", "Invalid callback parameter")).json()
		}
	}
	w.Header().Set("Content-Type", media+"; charset=utf-8")
	w.WriteHeader(a.status)
	_, _ = io.WriteString(w, body) // the client has gone
}

// bareQuotes undoes the escapes that PHP does not write.
var bareQuotes = strings.NewReplacer("&#34;", `"`, "&#39;", "'")

func (f field) xml() string {
	var content strings.Builder
	_ = xml.EscapeText(&content, []byte(f.value)) // a Builder never fails
	for _, member := range f.members {
		content.WriteString(member.xml())
	}
	return "<" + f.name + ">" + bareQuotes.Replace(content.String()) + "</" + f.name + ">"
}

func (f field) json() string {
	switch {
	case f.numeric:
		return f.value
	case f.members == nil:
		return quote(f.value)
	}
	members := make([]string, len(f.members))
	for i, member := range f.members {
		members[i] = quote(member.name) + ":" + member.json()
	}
	return "{" + strings.Join(members, ",") + "}"
}

// quote spells a JSON string as PHP does, with escaped slashes and in ASCII, for the scripts that read answers with sed.
func quote(value string) string {
	var plain, php strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // any string can be encoded
	for _, r := range strings.TrimSuffix(plain.String(), "\n") {
		switch {
		case r == '/':
			php.WriteString(`\/`)
		case r < utf8.RuneSelf:
			php.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&php, `\u%04x`, unit)
			}
		}
	}
	return php.String()
}
