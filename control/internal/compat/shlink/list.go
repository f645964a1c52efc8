package shlink

import (
	"maps"
	"slices"

	"waypost/control/internal/links"
)

const linksPerPage = 10

var linkOrders = map[string]links.Sort{
	"dateCreated": links.ByCreated, "visits": links.ByClicks, "shortCode": links.ByKey, "title": links.ByTitle, "longUrl": links.ByURL,
}

func (q *request) listLinks() (err error) {
	query := q.query
	p := query.page(linksPerPage)
	at := links.Slice{Offset: p.offset(), Limit: int(p.size)}
	var f links.Filter
	if field, descending := query.order(slices.Sorted(maps.Keys(linkOrders))...); field != "" {
		f.Sort = linkOrders[field]
		at.Reverse = descending != (f.Sort == links.ByCreated || f.Sort == links.ByClicks)
	}
	f.Search, f.Domain = query.text("searchTerm").Value, q.domainFilter()
	f.Tags, f.AllTags = query.list("tags").Value, query.oneOf("tagsMode", "any", "all") == "all"
	f.ExceptTags, f.ExceptAll = query.list("excludeTags").Value, query.oneOf("excludeTagsMode", "any", "all") == "all"
	f.NotUsedUp, f.NotExpired = query.flag("excludeMaxVisitsReached"), query.flag("excludePastValidUntil")
	f.From, f.To = query.period()
	if query.text("apiKeyName").Value != "" {
		query.refuse("apiKeyName", "Waypost records which user made a link, and not with which API key.")
	}
	if err := query.err(); err != nil {
		return err
	}
	if f.Tags, err = q.spellTags(f.Tags); err != nil {
		return err
	}
	if f.ExceptTags, err = q.spellTags(f.ExceptTags); err != nil {
		return err
	}
	list, err := q.List(q.ctx, f, at)
	if err != nil {
		return err
	}
	return answerIn(q, "shortUrls", pageOf(p, list.Items, list.Total, q.shortURLs()))
}
