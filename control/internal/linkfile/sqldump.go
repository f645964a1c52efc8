package linkfile

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"waypost/shared/fault"
)

// MySQL's own limits on a name and on a table.
const maxSQLName, maxSQLColumns = 256, 4096

// startsAsSQL matches comments and then a statement that dumps begin with. A table whose title begins with "Create" or "#" does not match.
var startsAsSQL = regexp.MustCompile(`(?is)^(\s|(--|#|` + toolMessage + `)[^\r\n]*[\r\n]|/\*.*?\*/)*` +
	`(/\*M?!\d|SET\s+(NAMES\s+\S+|@*[\w.]+\s*=)|(START TRANSACTION|BEGIN|USE\s+\S+)\s*;|LOCK TABLES\s|` +
	`(CREATE|DROP)\s+(OR REPLACE\s+)?(TABLE|DATABASE)\s+(IF\s|/\*|[\x60"]|[\w.]+\s*[(;])|(INSERT|REPLACE)\s+(\w+\s+)?INTO\s+\S+\s*(\(|VALUES))`)

// notLiteral stands for a value that is more than one token. It is not UTF-8, so it passes for no text, number or time.
const notLiteral = "\xff"

// sqlTable is a table as a statement names it.
type sqlTable struct {
	database, name string
	// columns is nil if the dump does not list them.
	columns []string
}

// sqlRows takes the rows of one INSERT. NULL is an empty value. It must not keep the slice.
type sqlRows func(line int, values []string) error

// sqlDump walks the statements of a dump, and passes on the rows of the tables that rowsOf wants.
type sqlDump struct {
	sqlScanner
	// rowsOf returns nil for a table to pass over.
	rowsOf func(sqlTable) sqlRows
	// fail reports a row that cannot be read.
	fail     func(line int, err error) error
	database string
	// created holds the columns of the wanted tables, by database and name.
	created map[[2]string][]string
}

// maxCreated bounds sqlDump.created.
const maxCreated = 100

// walk returns errCutShort for a dump that ends inside a row.
func (d *sqlDump) walk() error {
	d.created = map[[2]string][]string{}
	for d.next(); d.kind != endToken; d.next() {
		switch {
		case d.take("DELIMITER"): // a stored routine follows, whose statements are not data
			d.skipTo("DELIMITER")
		case d.take("USE"):
			d.database = d.name()
		case d.take("CREATE"):
			d.create()
		case d.take("INSERT", "REPLACE"):
			if err := d.insert(); err != nil {
				return err
			}
		}
		d.skipTo(";")
	}
	if errors.Is(d.err, io.EOF) {
		return nil
	}
	return d.err
}

func (d *sqlDump) name() string {
	name := string(d.text[:min(len(d.text), maxSQLName)])
	d.next()
	return name
}

func (d *sqlDump) table() sqlTable {
	t := sqlTable{database: d.database, name: d.name()}
	if d.take(".") {
		t.database, t.name = t.name, d.name()
	}
	t.columns = d.created[[2]string{t.database, t.name}]
	if d.is("(") {
		t.columns = d.columns()
	}
	return t
}

// columns reads a list in brackets, and returns the first word of each item that is not a key or a constraint.
func (d *sqlDump) columns() (names []string) {
	for d.take("(", ",") {
		if !d.is("PRIMARY", "KEY", "INDEX", "UNIQUE", "FULLTEXT", "SPATIAL", "CONSTRAINT", "FOREIGN", "CHECK", ")") && len(names) < maxSQLColumns {
			names = append(names, strings.ToLower(d.name()))
		}
		d.skipItem()
	}
	d.take(")")
	return names
}

// skipItem moves on to the comma or the bracket that ends an item of a list.
func (d *sqlDump) skipItem() {
	for depth := 0; d.kind != endToken && !d.is(";") && (depth > 0 || !d.is(",", ")")); d.next() {
		if d.is("(") {
			depth++
		} else if d.is(")") {
			depth--
		}
	}
}

func (d *sqlDump) create() {
	for d.take("OR", "REPLACE") {
	}
	if !d.take("TABLE") {
		return
	}
	for d.take("IF", "NOT", "EXISTS") {
	}
	if t := d.table(); d.rowsOf(t) != nil && len(d.created) < maxCreated {
		d.created[[2]string{t.database, t.name}] = t.columns
	}
}

func (d *sqlDump) insert() (err error) {
	for d.take("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO") {
	}
	rows := d.rowsOf(d.table())
	if rows == nil {
		return nil
	}
	var values []string
	for err == nil && d.take("VALUES", "VALUE", ",") {
		line := d.line
		var bad error
		switch values, bad = d.row(values[:0]); {
		case bad != nil && d.kind == endToken && errors.Is(d.err, io.EOF):
			return errCutShort
		case bad != nil && d.kind == endToken:
			return d.err
		case bad != nil:
			err = d.fail(line, bad)
		default:
			err = rows(line, values)
		}
		d.take(")")
	}
	if err == nil && d.kind != endToken && !d.is(";", "ON") {
		return d.fail(d.line, refuse("The SQL is broken here, and the rest of this statement was not read. Dump the database again."))
	}
	return err
}

// row appends the values of a row, and stops at its closing bracket.
func (d *sqlDump) row(values []string) (_ []string, bad error) {
	size := 0
	for separator := "("; d.take(separator); separator = "," {
		if d.kind == wordToken && d.text[0] == '_' { // a character set, as in _binary 'ab'
			d.next()
		}
		if size += len(d.text) + 1; size > MaxRow || len(values) == maxSQLColumns {
			bad = fault.New(fault.TooLarge, "This row has more than %d MiB.", MaxRow>>20)
		} else if d.is("NULL") {
			values = append(values, "")
		} else {
			values = append(values, string(d.text))
		}
		if d.kind != markToken {
			d.next()
		}
		if !d.is(",", ")") { // a negative number, a fraction or a function, which only a column that is not read may have
			if d.skipItem(); bad == nil {
				values[len(values)-1] = notLiteral
			}
		}
	}
	if !d.is(")") {
		bad = refuse("This is not a row of values in brackets.")
	}
	return values, bad
}
