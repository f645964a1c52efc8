package linkfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"waypost/control/internal/linkoption"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
)

// looksLikeURL is stricter than the API, where a person sees the result:
// here the word "Total" under the data must not become https://Total.
var looksLikeURL = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]*:|//|(localhost|\d+(\.\d+){3}|[^\s/?#]+\.\pL[^\s/?#.:]+\.?)([:/?#]|$))`)

// row is one record of a file, by the meaning of its cells.
type row struct {
	*header
	cells []string
	// fromSheet is set for CSV and workbooks, whose cells a spreadsheet may have rewritten.
	fromSheet bool
	// source is set in a file with single clicks, and rules for a link of a running Shlink.
	source *Source
	rules  []shlinkRule
	// err is the first fault found in a cell.
	err error
}

// entries returns a link for each of the row's keys.
func (r *row) entries(order DateOrder) ([]Entry, error) {
	date := func(text string) (time.Time, error) { return parseDate(text, order) }
	e := Entry{Spent: cell(r, fieldSpent, parseCount), Link: link.Link{
		URL:           r.destination(),
		Title:         r.text(r.title()),
		Tags:          cell(r, fieldTags, r.parseTags),
		CreatedAt:     cell(r, fieldCreated, date),
		ExpiresAt:     cell(r, fieldExpires, date),
		CarriedClicks: cell(r, fieldClicks, parseClicks),
	}}
	r.readOptions(&e.Link.Options, date)
	r.protect(&e)
	r.applyLayoutRules(&e)
	if r.name != ownFormat && r.name != plainFormat {
		fitTexts(&e)
	}
	e.Specified, e.Implied, e.Source = r.specified(&e.Link), r.implied(), r.source
	e.Implied.addTo(&e.Link.Options)
	names := r.linkNames()
	if r.err != nil {
		return nil, r.err
	}
	entries := make([]Entry, len(names))
	for i, name := range names {
		entries[i] = e
		entries[i].Link.Name = name
		e.Link.CarriedClicks = 0 // the row's clicks are counted once
	}
	return entries, nil
}

func (r *row) readOptions(options *link.Options, date func(string) (time.Time, error)) {
	for i, o := range linkoption.Editable {
		f := firstOption + field(i)
		switch value := o.In(options).(type) {
		case *string:
			*value = r.cells[f]
		case *bool:
			*value = cell(r, f, parseBool)
		case *int64:
			*value = cell(r, f, parseCount)
		case *time.Time:
			*value = cell(r, f, date)
		case *link.Card:
			if r.cells[f] != "" && !decodeStrictly(r.cells[f], value) {
				r.reject(f, fault.InvalidRequest, "is not a JSON object with a title, a description or an image_url")
			}
		default:
			if r.cells[f] != "" && !decodeStrictly(r.cells[f], value) {
				r.reject(f, fault.InvalidRequest, "is not a JSON list in the form that the API takes, with known names and whole numbers for weights")
			}
		}
	}
}

func (r *row) title() string {
	return cmp.Or(r.cells[fieldTitle], r.cells[fieldComment], r.cells[fieldDescription])
}

// applyLayoutRules carries over what the other shortener does without a column that says so.
func (r *row) applyLayoutRules(e *Entry) {
	switch r.name {
	case shlinkFormat:
		if e.Link.MaxVisits > 0 && r.names[fieldSpent] == "" { // every visit counts towards Shlink's limit
			e.Spent = min(e.Link.CarriedClicks, e.Link.MaxVisits)
		}
	case golinkFormat:
		e.Link.ForwardQuery = true // not Implied, since it has always been part of such a row's content
		if strings.Contains(e.Link.URL, "{{") {
			r.reject(fieldURL, fault.InvalidURL, "is a golink template, which Waypost cannot run. Replace it with a plain URL")
		}
	}
	if addShlinkRules(e, r.rules); cell(r, fieldHasRules, parseBool) && r.rules == nil {
		e.Notes = append(e.Notes, "The link had redirect rules, which the file does not hold. Add them again.")
	}
}

func (r *row) specified(l *link.Link) Specified {
	// Waypost's own JSON omits what is empty.
	has := func(f field) bool { return r.name == ownFormat || r.names[f] != "" }
	return Specified{
		Title: has(fieldTitle) || l.Title != "", Tags: has(fieldTags), Expiry: has(fieldExpires),
		Options: r.name == ownFormat || !l.Plain(),
	}
}

// cell parses a field. An empty cell gives the zero value, and a bad one fails the row.
func cell[T any](r *row, f field, parse func(string) (T, error)) (value T) {
	if r.cells[f] == "" {
		return value
	}
	value, err := parse(r.cells[f])
	if err != nil {
		r.reject(f, fault.InvalidRequest, err.Error())
	}
	return value
}

// reject fails the row. The reason continues a sentence that begins with the cell's value.
func (r *row) reject(f field, code fault.Code, reason string) {
	if r.err == nil {
		r.err = fault.New(code, "%.60q in %.40q %s.", r.cells[f], r.names[f], reason)
	}
}

func (r *row) destination() string {
	url := r.cells[fieldURL]
	switch {
	case url == "":
		r.err = fault.New(fault.InvalidURL, "This row has no destination in %.40q.", cmp.Or(r.names[fieldURL], "url"))
	case strings.ContainsRune(url, utf8.RuneError):
		r.err = notUnicode()
	case !strings.HasPrefix(url, "https://") && !looksLikeURL.MatchString(url):
		r.reject(fieldURL, fault.InvalidURL, "is not a URL such as https://example.com/page")
	}
	return url
}

// text normalises to NFC, since macOS decomposes accents. Waypost's own exports are left as they are.
func (r *row) text(typed string) string {
	if r.name == ownFormat {
		return typed
	}
	return norm.NFC.String(typed)
}

func (r *row) parseTags(text string) (tags []string, err error) {
	if rest, ok := strings.CutPrefix(text, "["); ok && (!r.fromSheet || strings.HasPrefix(rest, `"`) || rest == "]") {
		if json.Unmarshal([]byte(text), &tags) != nil {
			return nil, errors.New(`is not a list of texts such as ["a", "b"]`)
		}
	} else {
		tags = strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(r.tagSeparators, c) })
	}
	for i, tag := range tags {
		tags[i] = r.text(strings.TrimSpace(tag))
	}
	return tags, nil
}

// protect disables a link that was closed in a way that cannot be carried over, rather than open it to everyone.
func (r *row) protect(e *Entry) {
	disable := func(why string) {
		e.Link.Disabled = true
		e.Notes = append(e.Notes, "The link arrived disabled: "+why)
	}
	hash := r.cells[fieldPasswordHash]
	if secret.IsPasswordHash(hash) {
		e.Link.PasswordHash = hash
	} else if has, err := parseBool(r.cells[fieldHasPassword]); has || err != nil || hash != "" {
		disable("it had a password, which cannot be carried over. Set a new one, then enable the link.")
	}
	if cell(r, fieldBlocked, parseBool) {
		disable("an administrator had blocked it.")
	}
	if cell(r, fieldDeleted, parseBool) {
		disable("it had been deleted.")
	}
	// Bitly's archived and hidden links still redirect.
	if status := fold(r.cells[fieldStatus]); !slices.Contains([]string{"", "active", "archived", "hidden"}, status) {
		disable("its status was not Active.")
	}
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "1":
		return true, nil
	case "false", "no", "n", "0", "":
		return false, nil
	}
	return false, errors.New("is neither true nor false")
}

// decodeStrictly refuses unknown members, since a misspelt condition would widen a rule.
func decodeStrictly(text string, into any) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into) == nil && decoder.InputOffset() == int64(len(text))
}
