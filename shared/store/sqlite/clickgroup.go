package sqlite

import (
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"

	"waypost/shared/click"
	"waypost/shared/store"
)

// groupKey says which clicks of a batch share a row. A row for each click, or even for each link, would
// cost more than answering the redirect. With 256 shards a batch makes few rows however many links it has,
// and reading one link passes over all but a small part of its workspace's clicks.
type groupKey struct {
	day       int64
	workspace string
	shard     uint8
	arrival   int64
}

func shardOf(linkID string) uint8 { return uint8(xxhash.Sum64String(linkID)) }

func groupOf(c *click.Click, arrival int64) groupKey {
	return groupKey{c.UnixMilli / click.DayMillis, c.Workspace, shardOf(c.Link), arrival}
}

// A packed group is its version, and then for each click a head and its texts. The head is the millisecond
// of the day (4 bytes), the visitor (8), flags, rule and variant. A text is a varint: 2n stands for the
// nth text spelled out so far, and 2n+1 spells out one of n bytes, which follow.
//
// The texts are click.TextFields. Version 1 has the first nine, and each later version has one more.
const (
	headSize        = 15
	textsInVersion0 = 8
)

// The flags of a click's head.
const (
	botFlag = 1 << iota
	qrFlag
)

func groupVersion(texts []click.Field) byte { return byte(len(texts) - textsInVersion0) }

// groupPacker packs one group after another into the same memory.
type groupPacker struct {
	packed  []byte
	texts   []click.Field
	spelled map[string]uint64
}

// pack returns the clicks, all of one group, as a blob that is valid until the next call. pause may be nil.
func (p *groupPacker) pack(clicks []*click.Click, pause func()) []byte {
	if p.spelled == nil {
		p.texts, p.spelled = click.TextFields(), map[string]uint64{}
	}
	clear(p.spelled)
	b := p.packed[:0]
	b = append(b, groupVersion(p.texts))
	for i, c := range clicks {
		if i%click.RunLength == 0 && pause != nil {
			pause()
		}
		var flags byte
		if c.Bot {
			flags |= botFlag
		}
		if c.QR {
			flags |= qrFlag
		}
		b = binary.LittleEndian.AppendUint32(b, uint32(c.UnixMilli%click.DayMillis))
		b = append(binary.LittleEndian.AppendUint64(b, c.Visitor), flags, c.Rule, c.Variant)
		for _, field := range p.texts {
			text := field(c)
			if n, ok := p.spelled[*text]; ok {
				b = binary.AppendUvarint(b, 2*n)
				continue
			}
			p.spelled[*text] = uint64(len(p.spelled))
			b = append(binary.AppendUvarint(b, 2*uint64(len(*text))+1), *text...)
		}
	}
	p.packed = b
	return b
}

var errDamagedGroup = errors.New("a row of clicks in analytics.db is damaged")

// groupUnpacker unpacks one group after another into the same memory.
type groupUnpacker struct {
	clicks  []click.Click
	texts   []click.Field
	spelled []string
}

// unpack returns a group's clicks, valid until the next call. Their texts share one copy of the blob.
func (u *groupUnpacker) unpack(key groupKey, packed []byte) ([]click.Click, error) {
	if len(packed) == 0 {
		return nil, errDamagedGroup
	}
	if u.texts == nil {
		u.texts = click.TextFields()
	}
	if known := groupVersion(u.texts); packed[0] > known {
		return nil, &store.NewerError{What: "a row of clicks in analytics.db", Found: int64(packed[0]), Known: int64(known)}
	}
	stored := textsInVersion0 + int(packed[0])
	u.clicks, u.spelled = u.clicks[:0], u.spelled[:0]
	copied := string(packed)
	for at := 1; at < len(packed); {
		head := packed[at:]
		if at += headSize; at > len(packed) {
			return nil, errDamagedGroup
		}
		u.clicks = append(u.clicks, click.Click{
			UnixMilli: key.day*click.DayMillis + int64(int32(binary.LittleEndian.Uint32(head))),
			Workspace: key.workspace, Visitor: binary.LittleEndian.Uint64(head[4:]),
			Bot: head[12]&botFlag != 0, QR: head[12]&qrFlag != 0, Rule: head[13], Variant: head[14],
		})
		c := &u.clicks[len(u.clicks)-1]
		for _, field := range u.texts[stored:] {
			*field(c) = click.Unknown
		}
		for _, field := range u.texts[:stored] {
			text := field(c)
			code, size := binary.Uvarint(packed[at:])
			at += size
			switch n := code / 2; {
			case size > 0 && code%2 == 0 && n < uint64(len(u.spelled)):
				*text = u.spelled[n]
			case size > 0 && code%2 == 1 && n <= uint64(len(packed)-at):
				*text = copied[at : at+int(n)]
				u.spelled = append(u.spelled, *text)
				at += int(n)
			default:
				return nil, errDamagedGroup
			}
		}
	}
	return u.clicks, nil
}
