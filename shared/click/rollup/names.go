package rollup

import (
	"strings"

	"waypost/shared/click"
)

// names numbers the values of all dimensions, and counts the clicks of each.
type names struct {
	rows []nameRow
	// index has the row of each name, for each of click.Dimensions.
	index []map[string]int

	values []string
	found  []int
}

type nameRow struct {
	dimension int
	name      string
	// code numbers the names of one dimension.
	code uint32
	clicks
}

// clicks counts people's clicks apart from bots'.
type clicks struct{ people, bots int64 }

func (n *clicks) add(bot bool, count int64) {
	if bot {
		n.bots += count
	} else {
		n.people += count
	}
}

func newNames() names {
	n := names{index: make([]map[string]int, len(click.Dimensions()))}
	for i := range n.index {
		n.index[i] = map[string]int{}
	}
	return n
}

// add counts a click, and returns its row in each dimension, valid until the next call.
func (n *names) add(c *click.Click) []int {
	n.values, n.found = c.AppendValues(n.values[:0]), n.found[:0]
	for dimension, name := range n.values {
		row, ok := n.index[dimension][name]
		if !ok {
			row = n.insert(dimension, strings.Clone(name)) // or it would keep what it was read from in memory
		}
		n.rows[row].add(c.Bot, 1)
		n.found = append(n.found, row)
	}
	return n.found
}

// row returns the row of a name from a rollup.
func (n *names) row(dimension int, name []byte) int {
	if row, ok := n.index[dimension][string(name)]; ok {
		return row
	}
	return n.insert(dimension, string(name))
}

func (n *names) insert(dimension int, name string) int {
	n.rows = append(n.rows, nameRow{dimension: dimension, name: name, code: uint32(len(n.index[dimension]))})
	n.index[dimension][name] = len(n.rows) - 1
	return len(n.rows) - 1
}
