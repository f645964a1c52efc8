package linkfile

import (
	"bufio"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const yourlsDumpFormat = "yourls-sql"

// The columns of YOURLS's two tables, for a dump that does not list them.
var (
	yourlsURLColumns = []string{"keyword", "url", "title", "timestamp", "ip", "clicks"}
	yourlsLogColumns = []string{"click_id", "click_time", "shorturl", "referrer", "user_agent", "ip_address", "country_code"}
)

// yourlsDump reads the tables PREFIXurl and PREFIXlog of one installation: the first that has a row.
type yourlsDump struct {
	*reader
	// installation is its database and prefix, once chosen is set.
	installation     [2]string
	chosen, hasLinks bool
}

func (r *reader) yourls(text *bufio.Reader) error {
	r.Format = yourlsDumpFormat
	y := yourlsDump{reader: r}
	d := sqlDump{sqlScanner: sqlScanner{in: text}, rowsOf: y.rowsOf, fail: r.fail}
	switch err := d.walk(); {
	case errors.Is(err, errCutShort):
		cut := refuse("The file is cut short at line %d. Dump the database again.", d.line)
		if !y.hasLinks {
			return cut
		}
		return r.fail(d.line, cut)
	case err == nil && !y.hasLinks:
		return refuse("This SQL dump has no rows of YOURLS's table of links, whose name ends in \"url\". Dump that table and the click log into one file.")
	default:
		return err
	}
}

func (y *yourlsDump) rowsOf(t sqlTable) sqlRows {
	split := max(len(t.name)-len("url"), 0)
	prefix, suffix := t.name[:split], strings.ToLower(t.name[split:])
	var rows sqlRows
	columns, timeColumn := t.columns, "timestamp"
	switch {
	case suffix == "url" && (columns == nil || slices.Contains(columns, "keyword") && slices.Contains(columns, "url")):
		if columns == nil {
			columns = yourlsURLColumns
		}
		rows = y.links(columns)
	case suffix == "log" && (columns == nil || slices.Contains(columns, "click_time") && slices.Contains(columns, "shorturl")):
		if timeColumn = "click_time"; columns == nil {
			columns = yourlsLogColumns
		}
		rows = y.clicks(columns)
	default:
		return nil
	}
	return func(line int, values []string) error {
		installation := [2]string{t.database, prefix}
		// Without the names of its columns, only its values tell the table from another program's.
		fits := t.columns != nil || len(values) == len(columns) && len(values[slices.Index(columns, timeColumn)]) == len(time.DateTime)
		if !y.chosen && fits {
			y.installation, y.chosen = installation, true
		}
		switch {
		case !y.chosen || installation != y.installation:
			y.note(line, "The table %.70q was left out. An import reads one YOURLS, the first in the dump.", strings.TrimPrefix(t.database+"."+t.name, "."))
			return nil
		case len(values) != len(columns):
			return y.fail(line, refuse("This row has %d values, and its table has %d columns. Dump the tables with their definitions.", len(values), len(columns)))
		}
		return rows(line, values)
	}
}

func (y *yourlsDump) links(columns []string) sqlRows {
	h, keyword := newHeader(columns), slices.Index(columns, "keyword")
	return func(line int, values []string) error {
		y.hasLinks = true
		if y.noteIgnored(line, h); h.err != nil {
			return h.err
		}
		row, size := row{header: h, cells: make([]string, fieldCount), source: &Source{Key: values[keyword]}}, 0
		for i, value := range values {
			if h.fields[i] > fieldDropped && !utf8.ValidString(value) {
				return y.fail(line, refuse("The value of %.40q is not plain UTF-8 text. Dump the database with --default-character-set=utf8mb4.", columns[i]))
			}
			row.cells[h.fields[i]], size = strings.TrimSpace(value), size+len(value)
		}
		return y.emit(line, size, &row)
	}
}

func (y *yourlsDump) clicks(columns []string) sqlRows {
	places := map[string]int{}
	for i, name := range columns {
		places[name] = i
	}
	return func(line int, values []string) error {
		value := func(column string) string {
			if i, ok := places[column]; ok {
				return values[i]
			}
			return ""
		}
		c := Click{Line: line, Source: Source{Key: value("shorturl")}, Agent: value("user_agent"), Referrer: value("referrer"), Country: value("country_code")}
		if c.Agent == "-" { // how YOURLS logs a request without the header
			c.Agent = ""
		}
		c.Addr, _ = netip.ParseAddr(value("ip_address")) // privacy plugins log something else
		// YOURLS runs in UTC. A time that cannot be read stays zero.
		c.At, _ = time.Parse(time.DateTime, value("click_time"))
		return y.click(c)
	}
}
