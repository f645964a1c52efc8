package links_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/setting"
)

const here, away = "https://short.example/", "https://example.com/"

func leading(alias, url string, options link.Options) links.Input {
	return links.Input{URL: input.Set(url), Alias: alias, Options: options, Given: linkoption.Editable}
}

var plain, forwards = link.Options{}, link.Options{ForwardPath: true}

func mustCreate(t *testing.T, s *apptest.Site, actor access.Actor, in links.Input) links.Link {
	t.Helper()
	l, err := s.Links.Create(t.Context(), actor, in)
	s.Must(err)
	return l
}

func TestWhatAnAccountMayAskOfAnAddress(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	s.AliasLength, s.Schemes, s.Compat = 20, link.Schemes{"mailto", "myapp"}, setting.Compat{"shlink"}
	user := s.User()
	s.Must(apptest.Err(s.Domains.Add(ctx, access.Operator(""), "go.example", user.Workspace)))
	custom := func(in links.Input) links.Input { in.Domain = input.Set("go.example"); return in }
	const invalid, badURL, forbidden = fault.InvalidRequest, fault.InvalidURL, fault.Forbidden
	for name, c := range map[string]struct {
		in              links.Input
		anonymous, user fault.Code
	}{
		"slashes and dots":           {aliased("docs/v2.1"), invalid, ""},
		"the longest alias":          {aliased(strings.Repeat("a", 20)), "", fault.AliasTaken},
		"a longer one":               {aliased(strings.Repeat("a", 21)), invalid, invalid},
		"a dot segment":              {aliased("a/../b"), invalid, invalid},
		"a page of the dashboard":    {aliased("app/x"), invalid, invalid},
		"that on a custom domain":    {custom(aliased("app/x")), forbidden, ""},
		"the API on a custom domain": {custom(aliased("api/x")), forbidden, invalid},
		"a path of Shlink's API":     {aliased("rest/health"), invalid, invalid},
		"one of an API that is off":  {aliased("yourls-api.php"), invalid, ""},
		"a listed scheme":            {leading("", "mailto:a@example.com", plain), badURL, ""},
		"another scheme":             {leading("", "tel:123", plain), badURL, badURL},
		"a short link":               {leading("", here+"other", plain), badURL, ""},
		"app on a custom domain":     {leading("", "https://go.example/app", plain), badURL, ""},
		"a path for an app":          {leading("", "myapp://open", forwards), forbidden, ""},
		"a path without a host":      {leading("", "mailto:a@example.com", forwards), forbidden, invalid},
		"too deep to forward":        {leading("a/b/c/d/e/f/g/h/i", away, forwards), forbidden, invalid},
		"the status 303":             {leading("", away, link.Options{RedirectStatus: 303}), forbidden, invalid},
	} {
		s.Expect(name+" without an account", apptest.Err(s.Links.Create(ctx, access.Actor{}, c.in)), c.anonymous)
		s.Expect(name+" with one", apptest.Err(s.Links.Create(ctx, user, c.in)), c.user)
	}
	create := mustCreate(t, s, user, custom(aliased("create")))
	s.Expect("taking create to the default domain", apptest.Err(s.Links.Edit(ctx, user, create.ID, links.Input{Domain: input.Set("")})), invalid)
}

func TestNoWorkspaceTakesAnothersPaths(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	owner, other := s.User(), s.User()
	docs, below := mustCreate(t, s, owner, leading("Docs", away, forwards)), s.Link(owner, "docs/own")
	s.Link(owner, "Blog/2024/post")
	s.Must(s.Links.Delete(ctx, owner, mustCreate(t, s, owner, leading("gone", away, forwards)).ID, ""))
	s.Must(s.Links.Delete(ctx, owner, s.Link(owner, "old/page").ID, ""))
	for _, in := range []links.Input{
		aliased("Docs/a"), aliased("docs/a/b"), aliased("DOCS/c"), aliased("gone/a"), leading("blog/2024", away, forwards), leading("old", away, forwards),
	} {
		s.Expect(in.Alias+" by another workspace", apptest.Err(s.Links.Create(ctx, other, in)), fault.AliasTaken)
		s.Expect(in.Alias+" as its new name", apptest.Err(s.Links.Edit(ctx, other, s.Link(other, "").ID, in)), fault.AliasTaken)
		s.Expect(in.Alias+" by the owner", apptest.Err(s.Links.Create(ctx, owner, in)), "")
	}
	blog := s.Link(other, "blog")
	s.Expect("forwarding by an edit", apptest.Err(s.Links.Edit(ctx, other, blog.ID, leading("", away, forwards))), fault.AliasTaken)

	both := s.In(s.Member(owner, account.Owner), owner.Workspace)
	second := both.User.Workspace
	s.Expect("moving a key from beneath", apptest.Err(s.Links.Move(ctx, both, below.ID, second)), fault.AliasTaken)
	s.Expect("moving a key from above", apptest.Err(s.Links.Move(ctx, both, docs.ID, second)), fault.AliasTaken)
	s.Expect("moving one that has nothing beneath", apptest.Err(s.Links.Move(ctx, both, mustCreate(t, s, owner, leading("a/lone", away, forwards)).ID, second)), "")

	// An import, and requests that arrive together, check their links in one call.
	draft := func(key, workspace string, o link.Options) link.Link {
		return link.Link{ID: key, Name: link.Name{Key: key}, Workspace: workspace, URL: away, Options: o}
	}
	found, err := s.Links.CheckNames(ctx, []link.Link{draft("free", "a", forwards), draft("Blog/2024", "a", forwards), draft("new/x", "b", plain), draft("new", "a", forwards)})
	s.Must(err)
	for i, want := range []fault.Code{"", fault.AliasTaken, fault.AliasTaken, ""} {
		s.Expect(fmt.Sprint("link ", i, " of a batch"), found[i].Refusal, want)
	}
	if got, err := s.Links.Resolve(ctx, link.Name{Key: "docs/own/more"}); err != nil || got.Link == nil || got.Link.ID != docs.ID {
		t.Errorf("a forwarded path resolves to %+v, %v", got.Link, err)
	}
}

func TestALoopIsRefused(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	s.RootURL = "https://go.example/home"
	user := s.User()
	s.Must(apptest.Err(s.Domains.Add(ctx, access.Operator(""), "go.example", user.Workspace)))
	s.Must(apptest.Err(s.Domains.Add(ctx, access.Operator(""), "lost.example", user.Workspace)))
	s.Must(apptest.Err(s.Domains.Edit(ctx, user, "lost.example", domains.Input{NotFoundURL: input.Set(here)})))
	end := s.Link(user, "end")
	for _, in := range []links.Input{
		leading("middle", here+"end", plain), leading("start", here+"MIDDLE.", plain), leading("early", here+"late", plain),
		leading("tree", away, forwards), leading("old", here+"tree", forwards), leading("tree/top", here+"old", plain), leading("tree/back", here+"new/back", plain),
	} {
		mustCreate(t, s, user, in)
	}
	home := leading("home", "https://lost.example/unknown", plain)
	home.Domain = input.Set("go.example")
	for name, in := range map[string]links.Input{
		"to itself":                   leading("self", here+"self?again", plain),
		"in another spelling":         leading("Self", here+"x/../self/", plain),
		"by a key that was missing":   leading("late", here+"early", plain),
		"beneath itself":              leading("grow", here+"grow/more", forwards),
		"by a key beneath its target": leading("new", here+"tree", forwards),
		"to every key":                leading("all", here, forwards),
		"by the not-found and root":   home,
	} {
		s.Expect("a new link "+name, apptest.Err(s.Links.Create(ctx, user, in)), fault.InvalidURL)
	}
	for field, in := range map[string]links.Input{
		"url":             leading("", here+"start", plain),
		"fallback_url":    leading("", away, link.Options{FallbackURL: here + "start"}),
		"rules[0].url":    leading("", away, link.Options{Rules: []link.Rule{{Countries: []string{"DE"}, URL: here + "middle"}}}),
		"variants[1].url": leading("", away, link.Options{Variants: []link.Variant{{URL: away}, {URL: here + "end"}}}),
	} {
		if _, err := s.Links.Edit(ctx, user, end.ID, in); !fault.Is(err, fault.InvalidURL) || fault.From(err).Field != field {
			t.Errorf("closing a loop by %s gives %v", field, err)
		}
	}
	renamed := mustCreate(t, s, user, leading("", here+"early", plain))
	s.Expect("a rename", apptest.Err(s.Links.Edit(ctx, user, renamed.ID, links.Input{Alias: "late"})), fault.InvalidURL)
	s.Expect("a domain's not-found address", apptest.Err(s.Domains.Edit(ctx, user, "go.example", domains.Input{NotFoundURL: input.Set(here)})), fault.InvalidURL)

	oneRefused := func(results []links.Result, err error) {
		t.Helper()
		s.Must(err)
		if refused := slices.DeleteFunc(results, func(r links.Result) bool { return r.Err == nil }); len(refused) != 1 || !fault.Is(refused[0].Err, fault.InvalidURL) {
			t.Errorf("of two links that lead to each other, these were refused: %+v", refused)
		}
	}
	oneRefused(s.Links.CreateMany(ctx, user, []links.Input{leading("a", here+"b", plain), leading("b", here+"a", plain)}))
	oneRefused(s.Links.EditMany(ctx, user, []links.Edit{
		{ID: s.Link(user, "c").ID, Input: leading("", here+"d", plain)}, {ID: s.Link(user, "d").ID, Input: leading("", here+"c", plain)},
	}))
}
