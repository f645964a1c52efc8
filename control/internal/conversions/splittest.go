package conversions

import (
	"context"
	"maps"
	"net/url"
	"strconv"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/splittest"
)

// SplitTest is how a link's variants have done.
type SplitTest struct {
	splittest.Result
	// Revision is the link's, for the condition of KeepVariant.
	Revision int64
	// Tracked says that the link tracks conversions now.
	Tracked bool
}

// SplitTest judges a link's variants by the clicks of people that the parameters select, which are those of stats.Service.Get.
func (s *Service) SplitTest(ctx context.Context, actor access.Actor, linkID string, parameters url.Values) (SplitTest, error) {
	l, err := s.links.Authorized(ctx, actor, linkID, account.Viewer)
	if err != nil {
		return SplitTest{}, err
	}
	selection := url.Values{}
	maps.Copy(selection, parameters)
	selection.Set("bots", "exclude")
	for _, name := range []string{"variant", "group", "compare"} {
		selection.Del(name)
	}
	found, err := s.stats.Get(ctx, actor, linkID, selection)
	if err != nil {
		return SplitTest{}, err
	}
	arms := make([]splittest.Arm, len(l.Variants))
	for i, variant := range l.Variants {
		arms[i].URL = variant.URL
		for _, rank := range found.Variants {
			if rank.Name == strconv.Itoa(i+1) {
				arms[i].Clicks, arms[i].Converted = rank.Clicks, rank.Converted
			}
		}
	}
	return SplitTest{Result: splittest.Judge(arms), Revision: l.Revision, Tracked: l.TrackConversions}, nil
}

// KeepVariant ends a split test: the variant with the number, from 1, becomes the link's destination, and the variants go.
func (s *Service) KeepVariant(ctx context.Context, actor access.Actor, linkID string, number int, condition input.IfMatch) (links.Link, error) {
	l, err := s.links.Authorized(ctx, actor, linkID, account.Editor)
	if err == nil {
		err = condition.Check(l.Revision, "link")
	}
	switch {
	case err != nil:
		return links.Link{}, err
	case len(l.Variants) == 0:
		return links.Link{}, fault.New(fault.Conflict, "The link has no variants. Its split test may have been ended already.")
	case number < 1 || number > len(l.Variants):
		return links.Link{}, fault.Invalid("variant", "Give the number of a variant, from 1 to %d.", len(l.Variants))
	}
	// After another edit the number could mean another variant, so this one holds only for the revision that was read.
	return s.links.Edit(ctx, actor, linkID, links.Input{
		URL: input.Set(l.Variants[number-1].URL), Given: []linkoption.Option{linkoption.Named("variants")}, IfMatch: input.IfMatch(input.ETag(l.Revision)),
	})
}
