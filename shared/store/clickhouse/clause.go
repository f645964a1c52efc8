package clickhouse

import (
	"slices"
	"strings"
)

// clause is SQL and the values of its ? marks, which the driver quotes. Users' text is only ever a value.
type clause struct {
	text string
	args []any
}

func sql(text string, args ...any) clause { return clause{text, args} }

// and joins two conditions.
func (c clause) and(other clause) clause {
	return clause{"(" + c.text + ") AND (" + other.text + ")", slices.Concat(c.args, other.args)}
}

// anyOf joins conditions of which one must hold.
func anyOf(conditions []clause) (joined clause) {
	var texts []string
	for _, c := range conditions {
		texts, joined.args = append(texts, "("+c.text+")"), append(joined.args, c.args...)
	}
	joined.text = strings.Join(texts, " OR ")
	return joined
}

// within puts the clause between two pieces of SQL that have no marks.
func (c clause) within(before, after string) clause { return clause{before + c.text + after, c.args} }

// between selects the clicks from one Unix millisecond up to another. The driver would cut a bound time to seconds.
func between(from, to int64) clause {
	return sql("at >= fromUnixTimestamp64Milli(toInt64(?), 'UTC') AND at < fromUnixTimestamp64Milli(toInt64(?), 'UTC')", from, to)
}
