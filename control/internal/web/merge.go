package web

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"

	"waypost/shared/fault"
	"waypost/shared/page"
)

// An edit form carries a digest of each value that it was opened with. When it is posted, a field that the user
// left alone takes the value that is stored now, and one that was changed both here and elsewhere is refused.

// editForm returns a form that shows stored values. Its post goes to submit with the values that are stored then.
func editForm(stored url.Values) *page.Form {
	form := page.NewForm(stored)
	if stored != nil {
		form.Opened = encodeDigests(digests(stored))
	}
	return form
}

// encodeDigests is never empty, so that a form whose values are all empty still carries the field.
func encodeDigests(sums url.Values) string { return cmp.Or(sums.Encode(), "&") }

// fieldGroup names what is merged as one value: all the rows of a list, such as rules[0].url, or else one field.
func fieldGroup(name string) string {
	group, _, _ := strings.Cut(name, "[")
	return group
}

// digests returns a digest of each group that is not empty. The zone stays readable, for zone to find.
func digests(values url.Values) url.Values {
	groups := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// Browsers send a line break as CR LF.
		if value := strings.TrimSpace(strings.ReplaceAll(values.Get(name), "\r\n", "\n")); value != "" {
			groups[fieldGroup(name)] += name + "\x00" + value + "\x00"
		}
	}
	sums := url.Values{}
	for group, text := range groups {
		sum := sha256.Sum256([]byte(text))
		sums.Set(group, base64.RawURLEncoding.EncodeToString(sum[:9]))
	}
	if values.Has("tz") {
		sums.Set("tz", values.Get("tz"))
	}
	return sums
}

// openedDigests returns the digests that the posted form carries, or nil.
func (x *request) openedDigests() url.Values {
	opened, err := url.ParseQuery(x.r.PostForm.Get(page.OpenedField))
	if err != nil || !x.r.PostForm.Has(page.OpenedField) {
		return nil
	}
	return opened
}

// merge brings into typed what was stored since the form was opened. It returns the digests for showing
// the form again, and refuses the first conflict, which the user settles by sending the form once more.
func merge(typed, opened, stored url.Values) (next url.Values, conflict error) {
	mine, theirs := digests(typed), digests(stored)
	next = maps.Clone(theirs)
	all := maps.Clone(theirs)
	maps.Copy(all, opened)
	for _, group := range slices.Sorted(maps.Keys(all)) {
		inGroup := func(name string, _ []string) bool { return fieldGroup(name) == group }
		sent := slices.DeleteFunc(slices.Sorted(maps.Keys(typed)), func(name string) bool { return !inGroup(name, nil) })
		// The same digits are another time in another zone.
		rezoned := strings.HasSuffix(group, "_at") && mine.Get("tz") != opened.Get("tz")
		switch was := opened.Get(group); {
		case group == "tz" || theirs.Get(group) == was || theirs.Get(group) == mine.Get(group):
		case mine.Get(group) == was && !rezoned:
			maps.DeleteFunc(typed, inGroup)
			for name, value := range stored {
				if inGroup(name, nil) {
					typed[name] = value
				}
			}
		case len(sent) == 0: // this form has no such field
		case conflict == nil:
			conflict = changedMeanwhile(sent[0], stored)
		default:
			next.Set(group, was) // to be refused in its turn
		}
	}
	return next, conflict
}

func changedMeanwhile(name string, stored url.Values) error {
	const choice = "Nothing is saved yet. Save again to keep what you typed, or open the page anew to see the change."
	if now := stored.Get(name); now != "" && name == fieldGroup(name) && !strings.HasSuffix(name, "_at") {
		return fault.New(fault.Conflict, "This was changed to “%.200s” after you opened the form. %s", now, choice).On(name)
	}
	return fault.New(fault.Conflict, "This was changed after you opened the form. %s", choice).On(name)
}
