package storetest

import (
	"testing"

	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

func carriedClicksAreRanked(t *testing.T, c store.Catalog) {
	workspace := secret.NewID()
	var links []link.Link
	for i, carried := range []int64{5, 1 << 40, 5, 0, 2, 9, 9} {
		l := sampleLink(workspace)
		l.ID, l.CarriedClicks, l.Title = workspace+"abcdefg"[i:i+1], carried, `"carried_clicks":`
		links = append(links, l)
	}
	links[5].DeletedAt, links[6].Workspace = links[5].CreatedAt, secret.NewID()
	addLinks(t, c, links...)
	total := func(i int) click.Total { return click.Total{Link: links[i].ID, Clicks: links[i].CarriedClicks} }
	result(c.Links.MostCarried(t.Context(), workspace, nil, 2)).is(t, []click.Total{total(1), total(2)})
	result(c.Links.MostCarried(t.Context(), workspace, new(total(2)), 9)).is(t, []click.Total{total(0), total(4)})
}
