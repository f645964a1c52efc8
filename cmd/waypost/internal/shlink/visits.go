package shlink

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"waypost/cmd/waypost/internal/retry"
)

const visitsPerPage = 5000

// ErrNoVisits is a link that is listed, but whose visits Shlink does not find.
var ErrNoVisits = errors.New("the visits were not found")

// visit is what Waypost reads of one.
type visit struct {
	Date          string `json:"date"`
	UserAgent     string `json:"userAgent,omitempty"`
	Referer       string `json:"referer,omitempty"`
	PotentialBot  bool   `json:"potentialBot,omitempty"`
	VisitLocation struct {
		CountryCode string `json:"countryCode,omitempty"`
		CityName    string `json:"cityName,omitempty"`
	} `json:"visitLocation,omitzero"`
}

// eachVisit passes each page of the link's visits to take. After a call of restart, they come again from the first.
//
// Shlink lists the newest first, so a new visit would push others onto the next page, to be read twice. An end date
// keeps new ones out after two seconds, and until then the total shows that the pages have shifted.
func (c *Client) eachVisit(ctx context.Context, l *Link, take func([]visit) error, restart func()) error {
	if l.VisitsSummary != nil && l.VisitsSummary.Total == 0 {
		return nil
	}
	path, query := l.route("visits")
	query.Set("itemsPerPage", strconv.Itoa(visitsPerPage))
	query.Set("endDate", c.now.Add(2*time.Second).UTC().Format("2006-01-02T15:04:05-07:00"))
	return c.retry.Do(ctx, func() error {
		for number, total := 1, 0; ; number++ {
			query.Set("page", strconv.Itoa(number))
			answer, err := get[struct{ Visits page[visit] }](ctx, c, path, query)
			list := answer.Visits
			switch {
			case errors.Is(err, errNotFound):
				return ErrNoVisits
			case err != nil:
				return err
			case list.Pagination == nil:
				return c.notShlink()
			case number > 1 && list.Pagination.TotalItems != total:
				restart()
				return retry.Later(fmt.Errorf("the visits of %s changed while they were read", l.ShortURL), 0)
			}
			total = list.Pagination.TotalItems
			if err := take(list.Data); err != nil || number >= list.Pagination.PagesCount || len(list.Data) == 0 {
				return err
			}
		}
	})
}
