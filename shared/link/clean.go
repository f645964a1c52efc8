package link

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"waypost/shared/fault"
	"waypost/shared/length"
)

// Limits of what describes a link. Lengths are in the characters that a person sees.
const (
	MaxTitle = 500
	MaxTags  = 20
	MaxTag   = 64
)

// Clean checks everything about a link but its name and its owner, and puts it in its stored form.
// Each destination also passes through allow, which knows this service's own and blocked hosts.
func (l *Link) Clean(allow func(Destination) error) error { return l.CleanEdit(nil, allow) }

// CleanEdit is Clean for a link that was stored with the destinations kept. Those are not checked
// again, so a link whose destination is no longer allowed can still be renamed, disabled or corrected.
func (l *Link) CleanEdit(kept []string, allow func(Destination) error) error {
	return l.CleanWith(nil, kept, allow)
}

// CleanWith is CleanEdit for a link that may also lead to the schemes.
func (l *Link) CleanWith(schemes Schemes, kept []string, allow func(Destination) error) (err error) {
	if l.Title, err = cleanText("title", "A title", l.Title, MaxTitle); err != nil {
		return err
	}
	if l.Tags, err = cleanTags(l.Tags); err != nil {
		return err
	}
	if err := l.cleanOptions(l.ExpiresAt); err != nil {
		return err
	}
	l.CreatedAt, l.ExpiresAt = Stored(l.CreatedAt), Stored(l.ExpiresAt)
	for _, f := range l.urlFields() {
		if *f.url != "" && slices.Contains(kept, *f.url) {
			continue
		}
		d, err := schemes.Parse(*f.url)
		if err == nil && !slices.Contains(kept, d.URL) {
			err = allow(d)
		}
		if err != nil {
			return fault.From(err).On(f.name)
		}
		*f.url = d.URL
	}
	return l.checkForwarding()
}

func (l *Link) checkForwarding() error {
	if !l.ForwardPath {
		return nil
	}
	if strings.Count(l.Key, "/") >= MaxForwardDepth || strings.HasSuffix(l.Key, "/") {
		return fault.Invalid("forward_path", "A key that forwards paths has at most %d parts between slashes, and no slash at its end.", MaxForwardDepth)
	}
	for _, target := range l.Targets() {
		if d, err := ParseStored(target.URL); err == nil && d.Host == "" && target.Forwards {
			return fault.Invalid("forward_path", "A path can be added only to a destination with a host, which %.80q lacks.", target.URL)
		}
	}
	return nil
}

func cleanTags(typed []string) ([]string, error) {
	var tags []string
	for _, t := range typed {
		tag, err := cleanText("tags", "A tag", t, MaxTag)
		if err != nil {
			return nil, err
		}
		if tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > MaxTags {
			return nil, fault.Invalid("tags", "A link has at most %d tags.", MaxTags)
		}
	}
	return tags, nil
}

// cleanText returns one line of text: line breaks and tabs become spaces.
func cleanText(field, what, typed string, longest int) (string, error) {
	if !utf8.ValidString(typed) {
		return "", fault.Invalid(field, "%s must be UTF-8 text.", what)
	}
	text := strings.TrimSpace(strings.Join(strings.FieldsFunc(typed, unicode.IsControl), " "))
	if err := length.Check(field, what, text, longest); err != nil {
		return "", err
	}
	return text, nil
}
