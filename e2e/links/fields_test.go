package links

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"

	"waypost/e2e/stack"
	"waypost/shared/link/linktest"
)

// linkJSON is a link in the API. It is untyped so that these tests cover a new field without naming it.
type linkJSON map[string]any

// everyField returns a request that sets every field of link.Link but those that its owner cannot set.
func everyField(t *testing.T, alias string) (fields linkJSON) {
	stack.Must(t, json.Unmarshal([]byte(jsonText(linktest.Full())), &fields))
	for _, name := range []string{
		"id", "key", "key_chosen", "workspace", "manage_hash", "password_hash", "blocked", "block_causes", "created_at", "created_by", "deleted_at", "carried_clicks", "revision",
	} {
		delete(fields, name)
	}
	fields["alias"], fields["password"] = alias, "open sesame"
	return fields
}

// jsonText returns a string as it is, and anything else as JSON.
func jsonText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// expectFields reads the link with the alias of sent, and compares the two.
func expectFields(t *testing.T, owner stack.Client, sent linkJSON) (id string) {
	t.Helper()
	answer := owner.Get(t, fmt.Sprint("/api/v1/links?key=", sent["alias"])).Expect(t, http.StatusOK)
	found := stack.Decode[struct{ Items []linkJSON }](t, answer).Items
	if len(found) != 1 || strings.Contains(answer.Body, "argon2") {
		t.Fatalf("want one link, without its password's hash: %s", answer.Body)
	}
	got := found[0]
	if got["alias"] = got["key"]; got["has_password"] == true {
		got["password"] = sent["password"]
	}
	for name, want := range sent {
		if !cmp.Equal(got[name], want) {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
	return jsonText(got["id"])
}

func TestEveryFieldSurvives(t *testing.T) {
	stack.Each(t, stack.Options{Flags: []string{"--rate-limits=false"}}, func(t *testing.T, s *stack.Stack) {
		owner := s.Admin(t)
		workspace := stack.Decode[struct{ Workspace string }](t, owner.Post(t, "/api/v1/links", "url=example.com")).Workspace
		owner.Post(t, "/api/v1/domains", jsonText(linkJSON{"host": linktest.Full().Domain, "workspace": workspace})).Expect(t, http.StatusCreated)

		t.Run("the API", func(t *testing.T) {
			fields, path := everyField(t, "patch"), owner.Shorten(t, "url=example.com").API()
			owner.Do(t, http.MethodPatch, path, jsonText(fields)).Expect(t, http.StatusOK)
			owner.Do(t, http.MethodPatch, path, `{"alias": "patch"}`).Expect(t, http.StatusOK)
			expectFields(t, owner, fields)
			for name := range fields {
				if name != "url" && name != "alias" {
					fields[name] = nil
				}
			}
			owner.Do(t, http.MethodPatch, path, jsonText(fields)).Expect(t, http.StatusOK)
			fields["title"], fields["tags"] = "", []any{}
			expectFields(t, owner, fields)
		})

		t.Run("the API in bulk", func(t *testing.T) {
			fields := everyField(t, "bulk")
			edit := maps.Clone(fields)
			edit["id"] = owner.Shorten(t, "url=example.com").ID
			owner.Do(t, http.MethodPatch, "/api/v1/links/bulk", `{"items": [`+jsonText(edit)+`]}`).Expect(t, http.StatusOK)
			expectFields(t, owner, fields)
		})

		t.Run("the API with form fields", func(t *testing.T) {
			fields, form := everyField(t, "fields"), url.Values{}
			for name, value := range fields {
				form.Set(name, flagText(value))
			}
			owner.Shorten(t, form.Encode())
			expectFields(t, owner, fields)
		})

		t.Run("the form", func(t *testing.T) {
			browser, root := s.Client().With("Cookie", "waypost_session="+owner.Token), "/app/w/"+workspace+"/links/"
			fields := everyField(t, "form")
			submitLinkForm(t, browser, root+"new", fields)
			submitLinkForm(t, browser, root+expectFields(t, owner, fields)+"/edit", nil)
			expectFields(t, owner, fields)
		})

		t.Run("the command line", func(t *testing.T) {
			fields, args := everyField(t, "cli"), []string{"edit", owner.Shorten(t, "url=example.com").Key, "--server", s.URL, "--key", owner.Token}
			for name, value := range fields {
				args = append(args, "--"+strings.NewReplacer("tags", "tag", "_at", "", "_", "-").Replace(name)+"="+flagText(value))
			}
			if result := stack.Run(t, nil, "waypost", args...); result.ExitCode != 0 {
				t.Fatal(result.Stderr)
			}
			expectFields(t, owner, fields)
		})

		for _, format := range []string{"csv", "json"} {
			t.Run("an export and import as "+format, func(t *testing.T) {
				fields := everyField(t, format)
				l := owner.Shorten(t, jsonText(fields))
				file := owner.Get(t, "/api/v1/exports/links?format="+format).Expect(t, http.StatusOK).Body
				owner.Do(t, http.MethodDelete, l.API(), "").Expect(t, http.StatusNoContent)
				owner.Post(t, "/api/v1/imports", file).Expect(t, http.StatusOK)
				expectFields(t, owner, fields)
			})
		}
	})
}

// flagText is jsonText, except that a list of one string is that string.
func flagText(value any) string {
	if list, ok := value.([]any); ok {
		if text, ok := list[0].(string); ok {
			return text
		}
	}
	return jsonText(value)
}

// submitLinkForm opens the link form, types the fields into it and posts it as a browser would.
func submitLinkForm(t *testing.T, browser stack.Client, path string, fields linkJSON) {
	t.Helper()
	page, err := html.Parse(strings.NewReader(browser.Get(t, path).Expect(t, http.StatusOK).Body))
	stack.Must(t, err)
	form := url.Values{}
	for node := range page.Descendants() {
		if attributesOf(node).Get("id") == "link-form" {
			form = controlsOf(node)
		}
	}
	var enter func(name string, value any)
	enter = func(name string, value any) {
		switch value := value.(type) {
		case []any:
			if _, row := value[0].(map[string]any); row {
				name += "[0]"
			}
			enter(name, value[0])
		case map[string]any:
			for column, cell := range value {
				enter(name+"."+column, cell)
			}
		default:
			if !form.Has(name) {
				t.Errorf("the form has no field %s", name)
			}
			form.Set(name, jsonText(value))
			if at, err := time.Parse(time.RFC3339, form.Get(name)); err == nil {
				form.Set(name, at.Format("2006-01-02T15:04"))
			}
		}
	}
	for name, value := range fields {
		enter(name, value)
	}
	browser.Post(t, path, form.Encode()).Expect(t, http.StatusSeeOther)
}

// controlsOf returns the value of each of a form's controls. That of a box without a tick is empty.
func controlsOf(form *html.Node) url.Values {
	values := url.Values{}
	for node := range form.Descendants() {
		switch a := attributesOf(node); {
		case a.Has("selected"):
			values.Set(attributesOf(node.Parent).Get("name"), a.Get("value"))
		case a.Get("type") == "checkbox" && !a.Has("checked"):
			values.Set(a.Get("name"), "")
		case a.Has("name"):
			values.Set(a.Get("name"), a.Get("value"))
		}
	}
	return values
}

func attributesOf(node *html.Node) url.Values {
	attributes := url.Values{}
	for _, a := range node.Attr {
		attributes.Set(a.Key, a.Val)
	}
	return attributes
}
