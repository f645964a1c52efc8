package clickhouse

import (
	"encoding/binary"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"waypost/shared/click"
)

// textColumn is a String column kept as it goes over the wire, so sending it copies nothing.
// The server makes its own dictionaries, which spares the edge a lookup for each value.
type textColumn struct {
	wire []byte
	rows int
}

func (c *textColumn) Type() proto.ColumnType       { return proto.ColumnTypeString }
func (c *textColumn) Rows() int                    { return c.rows }
func (c *textColumn) EncodeColumn(b *proto.Buffer) { b.PutRaw(c.wire) }
func (c *textColumn) WriteColumn(w *proto.Writer)  { w.ChainWrite(c.wire) }
func (c *textColumn) Reset()                       { c.wire, c.rows = c.wire[:0], 0 }

func (c *textColumn) add(text string) {
	c.wire = append(binary.AppendUvarint(c.wire, uint64(len(text))), text...)
	c.rows++
}

// clickColumns is one block for the clicks table.
type clickColumns struct {
	at             proto.ColDateTime64
	visitor, batch proto.ColUInt64
	bot, qr        proto.ColBool
	rule, variant  proto.ColUInt8
	workspace      textColumn
	// texts has a column for each of fields, and all lists every column. Both are made at the first use.
	fields []click.Field
	texts  []textColumn
	all    proto.Input
}

// textNames returns the columns of click.TextFields.
func textNames() []string {
	names := []string{"link", "domain"}
	for _, d := range click.VisitorDimensions() {
		names = append(names, string(d))
	}
	return names
}

func (c *clickColumns) input() proto.Input {
	if c.all != nil {
		return c.all
	}
	c.all = proto.Input{
		{Name: "at", Data: c.at.WithPrecision(proto.PrecisionMilli)},
		{Name: "workspace", Data: &c.workspace},
		{Name: "visitor", Data: &c.visitor},
		{Name: "bot", Data: &c.bot},
		{Name: "rule", Data: &c.rule},
		{Name: "variant", Data: &c.variant},
		{Name: "batch", Data: &c.batch},
	}
	c.fields = click.TextFields()
	c.texts = make([]textColumn, len(c.fields))
	for i, name := range textNames() {
		c.all = append(c.all, proto.InputColumn{Name: name, Data: &c.texts[i]})
	}
	c.all = append(c.all, proto.InputColumn{Name: "qr", Data: &c.qr})
	return c.all
}

// block returns the columns to send. Without a scan it leaves out qr, so that it also fits a table that is not migrated yet.
func (c *clickColumns) block() proto.Input {
	all := c.input()
	if !slices.Contains(c.qr, true) {
		all = all[:len(all)-1]
	}
	return slices.Clip(all)
}

// fill makes the block hold the clicks from one time up to another, and returns the others.
func (c *clickColumns) fill(batch click.Batch, from, to int64, mark uint64) (rest []click.Click) {
	c.input().Reset()
	for k := range batch.All() {
		if k.UnixMilli < from || k.UnixMilli >= to {
			rest = append(rest, *k)
			continue
		}
		c.at.AppendRaw(proto.DateTime64(k.UnixMilli))
		c.workspace.add(k.Workspace)
		c.visitor.Append(k.Visitor)
		c.bot.Append(k.Bot)
		c.qr.Append(k.QR)
		c.rule.Append(k.Rule)
		c.variant.Append(k.Variant)
		for i, field := range c.fields {
			c.texts[i].add(*field(k))
		}
		c.batch.Append(mark)
	}
	return rest
}

// totalColumns is one block for the totals table.
type totalColumns struct {
	link, workspace, batch textColumn
	clicks                 proto.ColInt64
}

// fill returns a block of the totals, and of a receipt if a batch is named.
func (c *totalColumns) fill(totals []click.Total, batch string) proto.Input {
	input := proto.Input{
		{Name: "link", Data: &c.link},
		{Name: "workspace", Data: &c.workspace},
		{Name: "batch", Data: &c.batch},
		{Name: "clicks", Data: &c.clicks},
	}
	input.Reset()
	for _, total := range totals {
		c.add(total, "")
	}
	if batch != "" {
		// The table drops a row whose sum is zero.
		c.add(click.Total{Clicks: 1}, batch)
	}
	return input
}

func (c *totalColumns) add(total click.Total, batch string) {
	c.link.add(total.Link)
	c.workspace.add(total.Workspace)
	c.batch.add(batch)
	c.clicks.Append(total.Clicks)
}
