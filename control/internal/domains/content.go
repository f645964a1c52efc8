package domains

import (
	"cmp"
	"context"
	"maps"

	"waypost/control/internal/input"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func (in *Input) setsContent() bool {
	return in.RootURL.Set || in.NotFoundURL.Set || in.AppleAppSiteAssociation.Set || in.AssetLinks.Set || in.Robots.Set
}

// applyContent changes what the domain shows to visitors.
func (s *Service) applyContent(ctx context.Context, hosts *Hosts, d *link.Domain, in *Input) error {
	switch {
	case d.Block != nil:
		return fault.New(fault.Forbidden, "An administrator has blocked this domain.")
	case d.Former():
		return fault.Invalid("shared_with", "This would leave the domain without a workspace, so it could show nothing.")
	}
	in.AppleAppSiteAssociation.ApplyTo(&d.AppleAppSiteAssociation)
	in.AssetLinks.ApplyTo(&d.AssetLinks)
	in.Robots.ApplyTo(&d.Robots)
	err := cmp.Or(hosts.applyRedirect("root_url", in.RootURL, &d.RootURL), hosts.applyRedirect("not_found_url", in.NotFoundURL, &d.NotFoundURL), d.Clean())
	if err != nil {
		return err
	}
	// Neither address is a short link, but the default domain's root may lead on to one, or back here.
	changed := *hosts
	changed.Custom = maps.Clone(hosts.Custom)
	changed.Custom[d.Host] = *d
	for _, target := range []link.Target{{Field: "root_url", URL: d.RootURL}, {Field: "not_found_url", URL: d.NotFoundURL}} {
		if err := s.newWalk(&changed, nil).from(ctx, target); fault.Is(err, fault.InvalidURL) {
			return fault.From(err).On(target.Field)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (h *Hosts) applyRedirect(field string, typed input.Field[string], target *string) error {
	if typed.Value == "" || typed.Value == *target {
		typed.ApplyTo(target)
		return nil
	}
	d, err := link.ParseDestination(typed.Value)
	if err == nil {
		err = h.Allow(d)
	}
	if _, custom := h.Custom[d.Host]; err == nil && field == "root_url" && custom && h.Serves(d) {
		err = fault.New(fault.InvalidURL, "The root cannot lead to a domain of this service, which could lead back.")
	}
	if err != nil {
		return fault.From(err).On(field)
	}
	*target = d.URL
	return nil
}
