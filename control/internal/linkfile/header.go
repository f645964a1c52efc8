package linkfile

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// field is what a column means, whatever a layout calls it.
type field int

const (
	fieldUnknown field = iota
	fieldDropped       // known, and of no use here
	fieldURL
	fieldKey
	fieldShortURL
	fieldCustomURL
	fieldDomain
	fieldTitle
	fieldDescription
	fieldTags
	fieldCreated
	fieldExpires
	fieldClicks
	fieldStarts
	fieldMaxVisits
	fieldSpent
	fieldHasPassword
	fieldPasswordHash
	fieldFallback
	fieldForwardQuery
	fieldRules
	fieldVariants
	fieldDisabled
	fieldBlocked
	fieldStatus
	fieldVersion
	fieldCount
)

// fieldsByName holds the column names, as fold spells them, that mean the same in every layout.
var fieldsByName = map[string]field{
	"url": fieldURL, "longurl": fieldURL, "destination": fieldURL, "destinationurl": fieldURL,
	"target": fieldURL, "targeturl": fieldURL, "originalurl": fieldURL,
	"alias": fieldKey, "key": fieldKey, "keyword": fieldKey, "shortcode": fieldKey, "slug": fieldKey, "customslug": fieldKey,
	"shorturl": fieldShortURL, "shortlink": fieldShortURL, "link": fieldShortURL, "bitlink": fieldShortURL,
	"customlink": fieldCustomURL, "customlinks": fieldCustomURL,
	"domain": fieldDomain, "title": fieldTitle, "description": fieldDescription, "tags": fieldTags, "tag": fieldTags,
	"createdat": fieldCreated, "created": fieldCreated, "datecreated": fieldCreated, "timestamp": fieldCreated,
	"expiresat": fieldExpires, "expires": fieldExpires, "expiry": fieldExpires, "expiration": fieldExpires,
	"expirein": fieldExpires, "validuntil": fieldExpires,
	"clicks": fieldClicks, "visits": fieldClicks, "hits": fieldClicks, "engagements": fieldClicks, "visitcount": fieldClicks,
	"startsat": fieldStarts, "validsince": fieldStarts, "maxvisits": fieldMaxVisits, "visitsspent": fieldSpent,
	"password": fieldHasPassword, "haspassword": fieldHasPassword, "passwordhash": fieldPasswordHash,
	"fallbackurl": fieldFallback, "forwardquery": fieldForwardQuery, "rules": fieldRules, "variants": fieldVariants,
	"disabled": fieldDisabled, "blocked": fieldBlocked, "banned": fieldBlocked, "waypostformat": fieldVersion,
	"ip": fieldDropped, "id": fieldDropped, "updatedat": fieldDropped,
}

// layout is one program's way to write links.
type layout struct {
	name string
	// signs are the columns that together tell this layout from those after it.
	signs []string
	// own are the columns that may mean something else in another layout.
	own           map[string]field
	tagSeparators string
	// typed files are written by people, who leave out the empty cells at the end of a row.
	typed bool
}

const (
	ownFormat       = "waypost"
	anyTagSeparator = ",;|"
)

var layouts = []layout{
	{name: ownFormat, signs: []string{"waypostformat"}, tagSeparators: ","},
	{name: "shlink", signs: []string{"longurl", "shortcode", "createdat"}, tagSeparators: "|"},
	{name: "shlink-import", signs: []string{"longurl", "shortcode"}, tagSeparators: "|,", typed: true},
	{name: "dub", signs: []string{"shortlink", "destinationurl"}, tagSeparators: ","},
	{name: "bitly", signs: []string{"link", "destinationurl"}, own: map[string]field{"status": fieldStatus}, tagSeparators: ","},
	{name: "yourls", signs: []string{"keyword", "url", "timestamp"}, tagSeparators: ","},
	{name: "yourls-plugin", signs: []string{"source", "target"}, own: map[string]field{"source": fieldKey}, tagSeparators: ",", typed: true},
	{name: "kutt", signs: []string{"address", "target"}, own: map[string]field{"address": fieldKey}, tagSeparators: ","},
	{name: "sink", signs: []string{"slug", "url", "createdat"}, own: map[string]field{"comment": fieldDescription}, tagSeparators: ","},
	{name: "plain", tagSeparators: anyTagSeparator, typed: true},
}

// header is what a file's column names mean.
type header struct {
	*layout
	// fields has an element for each column.
	fields []field
	// names holds the file's own name for each field that it has.
	names   [fieldCount]string
	unknown []string
	// known counts the columns that mean something.
	known int
	// err is set when two columns claim one field.
	err error
}

func newHeader(names []string) *header {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = fold(name)
	}
	h := &header{fields: make([]field, len(names))}
	h.layout = &layouts[slices.IndexFunc(layouts, func(l layout) bool {
		return !slices.ContainsFunc(l.signs, func(sign string) bool { return !slices.Contains(folded, sign) })
	})]
	for i, name := range names {
		name = strings.TrimSpace(name)
		f, ok := h.own[folded[i]]
		if !ok {
			f = fieldsByName[folded[i]]
		}
		h.fields[i] = f
		switch {
		case name == "", f == fieldDropped:
		case f == fieldUnknown:
			h.unknown = append(h.unknown, name)
		case h.names[f] != "":
			h.err = refuse("The columns %.40q and %.40q mean the same. Remove or rename one of them.", h.names[f], name)
		default:
			h.names[f] = name
			h.known++
		}
	}
	h.unknown = h.unknown[:min(len(h.unknown), maxFileNotes)]
	return h
}

// fold spells "Long URL", "long_url" and "longUrl" alike.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}
