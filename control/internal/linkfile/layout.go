package linkfile

import (
	"cmp"
	"slices"
)

// layout is one program's way to write links.
type layout struct {
	name string
	// required are the columns that together identify the layout. The first layout that matches wins.
	required []string
	// columns adds to fieldsByName the names that may mean something else in another layout.
	columns       map[string]field
	tagSeparators string
	// shortRows allows a row to omit its trailing empty cells, as hand-written files do.
	shortRows bool
	// implies is what the program does for every link.
	implies Implied
}

const (
	ownFormat       = "waypost"
	shlinkFormat    = "shlink"
	golinkFormat    = "golink"
	plainFormat     = "plain"
	anyTagSeparator = ",;|"
)

var (
	forwardsQuery = Implied{ForwardQuery: true}

	bitlyColumns = map[string]field{
		"status": fieldStatus, "isdeleted": fieldDeleted,
		"archived": fieldDropped, "references": fieldDropped, "clientid": fieldDropped, "modifiedat": fieldDropped,
	}
	shlinkAPIColumns = map[string]field{
		"visitscount": fieldClicks, "visitssummarytotal": fieldClicks, "visitssummarybots": fieldDropped, "visitssummarynonbots": fieldDropped,
		"metavalidsince": fieldStarts, "metavaliduntil": fieldExpires, "metamaxvisits": fieldMaxVisits,
		"hasredirectrules": fieldHasRules, "crawlable": fieldDropped,
	}
)

var layouts = []layout{
	{name: ownFormat, required: []string{"waypostformat"}, tagSeparators: ","},
	{name: shlinkFormat, required: []string{"longurl", "shortcode", "createdat"}, tagSeparators: "|", implies: forwardsQuery},
	{name: shlinkFormat, required: []string{"longurl", "shortcode", "datecreated"}, columns: shlinkAPIColumns, tagSeparators: "|,", shortRows: true, implies: forwardsQuery},
	{name: "shlink-import", required: []string{"longurl", "shortcode"}, columns: shlinkAPIColumns, tagSeparators: "|,", shortRows: true, implies: forwardsQuery},
	{name: "dub", required: []string{"shortlink", "destinationurl"}, tagSeparators: ",", implies: forwardsQuery},
	{name: "bitly", required: []string{"link", "destinationurl"}, columns: bitlyColumns, tagSeparators: ","},
	{name: "bitly", required: []string{"bitlink"}, columns: bitlyColumns, tagSeparators: anyTagSeparator, shortRows: true},
	{name: "bitly", required: []string{"link", "custombitlinks"}, columns: bitlyColumns, tagSeparators: ","},
	{name: "bitly", required: []string{"link", "isdeleted"}, columns: bitlyColumns, tagSeparators: ","},
	{name: "yourls", required: []string{"keyword", "url", "timestamp"}, tagSeparators: ","},
	{name: "yourls-plugin", required: []string{"source", "target"}, columns: map[string]field{"source": fieldKey}, tagSeparators: ",", shortRows: true},
	{name: "kutt", required: []string{"address", "target"}, columns: map[string]field{"address": fieldKey}, tagSeparators: ","},
	{name: "sink", required: []string{"slug", "url", "createdat"}, columns: map[string]field{"comment": fieldComment, "redirectwithquery": fieldForwardQuery}, tagSeparators: ","},
	{name: golinkFormat, required: []string{"short", "long"}, columns: map[string]field{"short": fieldKey, "long": fieldURL, "lastedit": fieldDropped}, tagSeparators: ",", shortRows: true, implies: Implied{ForwardPath: true}},
	{name: plainFormat, tagSeparators: anyTagSeparator, shortRows: true},
}

// detectLayout returns the first layout whose required columns are all among the folded names.
func detectLayout(names []string) *layout {
	return &layouts[slices.IndexFunc(layouts, func(l layout) bool {
		return !slices.ContainsFunc(l.required, func(name string) bool { return !slices.Contains(names, name) })
	})]
}

// fieldsOf returns the meaning of each folded column name.
func (l *layout) fieldsOf(names []string) []field {
	fields := make([]field, len(names))
	for i, name := range names {
		f, ok := l.columns[name]
		if !ok {
			f = cmp.Or(fieldsByName[name], optionField(name))
		}
		fields[i] = f
	}
	// "Link" is the short link beside a destination column, and the destination without one.
	if i := slices.Index(names, "link"); i >= 0 && l.name == plainFormat && !slices.Contains(fields, fieldURL) && !slices.Contains(fields, fieldCustomURL) {
		fields[i] = fieldURL
	}
	// Shlink 3 gives its total under both the old name and the new one.
	if i := slices.Index(names, "visitscount"); i >= 0 && slices.Contains(names, "visitssummarytotal") {
		fields[i] = fieldDropped
	}
	return fields
}
