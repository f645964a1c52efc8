package script

import (
	"context"

	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/shared/fault"
)

// maxLinks is the most links in one answer.
const maxLinks = 10_000

// Listed is a part of a list of links, and the length of the whole.
type Listed struct {
	Items []links.Link
	Total int64
}

// List takes any limit, since scripts ask for all links with a huge one. It refuses an answer of more than maxLinks, and never cuts one short.
func (c Caller) List(ctx context.Context, f links.Filter, at links.Slice) (list Listed, err error) {
	wanted, most := at.Limit, int64(maxLinks)
	if f.Sort == links.AtRandom {
		most = paging.MaxSize // each slice is shuffled anew, so a second one would repeat links
	}
	for {
		at.Limit = min(wanted, paging.MaxSize)
		items, total, err := c.app.Links.ListSlice(ctx, c.Actor, f, at)
		if err != nil {
			return Listed{}, err
		}
		if min(int64(wanted), total-int64(at.Offset)) > most {
			return Listed{}, fault.New(fault.InvalidRequest, "This answer can have at most %d links. Ask for them in pages.", most)
		}
		list = Listed{Items: append(list.Items, items...), Total: total}
		if wanted, at.Offset = wanted-at.Limit, at.Offset+at.Limit; wanted == 0 || len(items) < at.Limit {
			return list, nil
		}
	}
}
