package api_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
)

// campaignAnswer is the statistics as the API gives them.
type campaignAnswer struct {
	click.Stats
	Scans     int64
	Previous  *campaignAnswer
	ShortURLs map[string]string `json:"short_urls"`
}

// knownClick is a click with all that selects it, by the names of the parameters, and the cents of its conversions, by event.
type knownClick struct {
	click.Click
	has   url.Values
	cents map[string]int
}

func campaignGroupings() []string {
	return []string{"tag", "domain", "link", "utm_source", "utm_medium", "utm_campaign"}
}

// campaignLinks stores a link for each set of values that it has, and adds its id to those.
func campaignLinks(t *testing.T, w *world, workspace string, all []url.Values) {
	t.Helper()
	var links []link.Link
	for i, has := range all {
		utm := maps.Clone(has)
		maps.DeleteFunc(utm, func(name string, _ []string) bool { return !strings.HasPrefix(name, "utm_") })
		links = append(links, link.Link{
			ID: secret.NewID(), Workspace: workspace, Name: link.Name{Domain: has.Get("domain"), Key: "key" + strconv.Itoa(i)}, Tags: has["tag"],
			URL: "https://example.com/?a=b&" + utm.Encode() + "#?utm_source=fragment", CreatedAt: link.Stored(time.Now()),
		})
		has.Set("link", links[i].ID)
		has.Set("domain", cmp.Or(has.Get("domain"), "go.example.net"))
	}
	_, err := w.stores.Links.Create(t.Context(), links)
	stack.Must(t, err)
}

// sendCampaigns stores twelve days of clicks and conversions, in which Europe's clocks go forward. Two days are busy enough for a rollup.
func sendCampaigns(t *testing.T, w *world, workspace string, links []url.Values) (known []knownClick) {
	t.Helper()
	random, first := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 3, 23, 0, 0, 0, 0, time.UTC).UnixMilli()
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	var sent click.Part
	for i := range 3200 {
		has, day := maps.Clone(links[random.IntN(len(links))]), []int64{4, 8, 4, 8, 4, 8, random.Int64N(12), random.Int64N(12)}[i%8]
		c := click.Click{
			UnixMilli: first + day*click.DayMillis + random.Int64N(48)*1_800_000 + []int64{0, 1_799_999}[random.IntN(2)],
			Workspace: workspace, Link: has.Get("link"), Visitor: uint64(day)<<32 | random.Uint64N(150), Bot: random.IntN(6) == 0, QR: random.IntN(4) == 0,
			Rule: uint8(random.UintN(2)), Variant: uint8(random.UintN(3)), Browser: pick("Chrome", "Firefox"), System: pick("iOS", "Linux"), Device: pick("mobile", "tv"),
			Country: pick("DE", "IN", click.Unknown), City: pick("Köln", click.Unknown), Referrer: pick("example.org", click.Unknown), Language: pick("de", "en"),
		}
		for _, d := range click.Dimensions() {
			has.Set(string(d), c.Value(d))
		}
		k := knownClick{c, has, map[string]int{}}
		for _, event := range []string{"sale", "signup"} {
			if random.IntN(8) == 0 {
				k.cents[event] = random.IntN(10_000)
				sent.Conversions = append(sent.Conversions, click.Conversion{ClickID: strconv.Itoa(i), Event: event, Value: float64(k.cents[event]) / 100, Click: c})
			}
		}
		known, sent.Clicks = append(known, k), append(sent.Clicks, c)
	}
	stack.Must(t, w.stores.Analytics.Add(t.Context(), click.Batch{ID: secret.NewID(), Clicks: sent.Clicks}))
	stack.Must(t, w.stores.Analytics.Restore(t.Context(), click.Part{Conversions: sent.Conversions}))
	return known
}

// plainCount counts clicks in the plainest way.
type plainCount struct {
	clicks []*knownClick
	event  string
}

func (p plainCount) where(keeps func(*knownClick) bool) plainCount {
	return plainCount{slices.DeleteFunc(slices.Clone(p.clicks), func(c *knownClick) bool { return !keeps(c) }), p.event}
}

func (p plainCount) with(name string, values ...string) plainCount {
	return p.where(func(c *knownClick) bool {
		return slices.ContainsFunc(values, func(value string) bool { return slices.Contains(c.has[name], value) })
	})
}

func (p plainCount) days(from time.Time, days int) plainCount {
	start, end := from.UnixMilli(), from.AddDate(0, 0, days).UnixMilli()
	return p.where(func(c *knownClick) bool { return start <= c.UnixMilli && c.UnixMilli < end })
}

func (p plainCount) sums() (sums click.Point) {
	visitors, cents := map[uint64]bool{}, 0
	for _, c := range p.clicks {
		if !c.Bot {
			visitors[c.Visitor] = true
		}
		before := sums.Conversions
		for event, value := range c.cents {
			if p.event == "" || p.event == event {
				sums.Conversions, cents = sums.Conversions+1, cents+value
			}
		}
		sums.Converted += min(1, sums.Conversions-before)
	}
	sums.Clicks, sums.Visitors, sums.Value = int64(len(p.clicks)), int64(len(visitors)), float64(cents)/100
	return sums
}

func (p plainCount) group(name string, from time.Time, days int) click.Group {
	sums := p.days(from, days).sums()
	group := click.Group{Name: name, Clicks: sums.Clicks, Visitors: sums.Visitors, Outcome: sums.Outcome}
	for day := range days {
		point := p.days(from.AddDate(0, 0, day), 1).sums()
		point.Start = from.AddDate(0, 0, day).UTC()
		group.Series = append(group.Series, point)
	}
	return group
}

// period returns the sums and series of some days, with a group for each of the names.
func (p plainCount) period(from time.Time, days int, groupBy string, names []string) (want campaignAnswer) {
	p = p.days(from, days)
	all := p.group("", from, days)
	want.Clicks, want.Visitors, want.Outcome, want.Series = all.Clicks, all.Visitors, all.Outcome, all.Series
	want.Bots, want.Scans = p.where(func(c *knownClick) bool { return c.Bot }).sums().Clicks, p.with("trigger", "qr").sums().Clicks
	want.Groups = []click.Group{}
	for _, name := range names {
		want.Groups = append(want.Groups, p.with(groupBy, name).group(name, from, days))
	}
	return want
}

// rank adds the rankings.
func (p plainCount) rank(want *click.Stats) {
	for _, d := range click.Dimensions() {
		byName := map[string][]*knownClick{}
		for _, c := range p.clicks {
			byName[c.has.Get(string(d))] = append(byName[c.has.Get(string(d))], c)
		}
		var ranks []click.Rank
		for name, clicks := range byName {
			ranks = append(ranks, click.Rank{Name: name, Clicks: int64(len(clicks)), Outcome: plainCount{clicks, p.event}.sums().Outcome})
		}
		want.SetRanking(d, ranks)
	}
	want.Events = []click.EventRank{}
	for _, event := range []string{"sale", "signup"} {
		if outcome := (plainCount{p.clicks, event}).sums().Outcome; outcome.Conversions > 0 && (p.event == "" || p.event == event) {
			want.Events = append(want.Events, click.EventRank{Name: event, Outcome: outcome})
		}
	}
	slices.SortStableFunc(want.Events, func(a, b click.EventRank) int { return cmp.Compare(b.Conversions, a.Conversions) })
}

// plainAnswer answers a query for some days from a local midnight on, with groups and a comparison.
func plainAnswer(known []knownClick, links []url.Values, query url.Values, from time.Time, days int) campaignAnswer {
	p, groupBy := plainCount{event: query.Get("event")}, query.Get("group")
	for i := range known {
		if query.Get("bots") == "" || !known[i].Bot {
			p.clicks = append(p.clicks, &known[i])
		}
	}
	for name := range query {
		if name == "group" || name == "event" || name == "bots" {
			continue
		}
		values := strings.Split(query.Get(name), ",")
		if p = p.with(name, values...); slices.Contains(campaignGroupings(), name) {
			links = slices.DeleteFunc(slices.Clone(links), func(has url.Values) bool {
				return !slices.ContainsFunc(values, func(value string) bool { return slices.Contains(has[name], value) })
			})
		}
	}
	clicks := map[string]int64{}
	for _, has := range links {
		for _, name := range has[groupBy] {
			clicks[name] = p.days(from, days).with(groupBy, name).sums().Clicks
		}
	}
	names := slices.SortedFunc(maps.Keys(clicks), func(a, b string) int { return cmp.Or(cmp.Compare(clicks[b], clicks[a]), strings.Compare(a, b)) })
	want := p.period(from, days, groupBy, names)
	p.days(from, days).rank(&want.Stats)
	want.Previous = new(p.period(from.AddDate(0, 0, -days), days, groupBy, names))
	return want
}

func TestEveryFilterGroupAndComparisonEqualsAPlainCount(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		deleted := shorten(t, owner.Client, aliased("deleted"))
		owner.Do(t, "DELETE", deleted.api(), "").Expect(t, 204)
		workspace := deleted.Workspace
		links := []url.Values{
			{"tag": {"spring", "mail"}, "utm_source": {"news letter"}, "utm_medium": {"email"}, "utm_campaign": {"größe&co"}},
			{"tag": {"spring"}, "utm_source": {"news letter"}, "utm_campaign": {"launch"}, "domain": {"brand.example"}},
			{"tag": {"mail"}, "utm_source": {"ads"}, "utm_medium": {"email"}, "utm_campaign": {"größe&co"}, "domain": {"brand.example"}},
			{"tag": {"autumn"}, "utm_medium": {"cpc"}},
			{},
		}
		campaignLinks(t, w, workspace, links)
		known := sendCampaigns(t, w, workspace, links)
		groups := campaignGroupings()
		filters := []string{
			"", "tag=spring", "tag=none", "domain=brand.example", "domain=go.example.net", "utm_source=news+letter", "utm_medium=email", "utm_campaign=gr%C3%B6%C3%9Fe%26co",
			"link=" + links[0].Get("link"), "link=" + links[1].Get("link") + "," + links[3].Get("link"), "trigger=qr", "trigger=link&bots=exclude", "event=sale",
			"browser=Firefox&system=iOS&device=tv", "country=DE&city=K%C3%B6ln", "referrer=unknown&language=de", "rule=0&variant=2", "tag=mail&domain=brand.example&utm_medium=email&country=IN",
		}
		// Each filter meets each time zone, and another grouping in each. The first zone is counted from single clicks, and the others from rollups too.
		for z, name := range []string{"Europe/Berlin", "Asia/Kolkata", "America/Los_Angeles"} {
			zone, err := time.LoadLocation(name)
			stack.Must(t, err)
			for f, filter := range filters {
				query, err := url.ParseQuery(filter + "&group=" + groups[(f+2*z)%len(groups)])
				stack.Must(t, err)
				path := "/api/v1/stats?from=2026-03-30&to=2026-04-02&interval=day&compare=previous&tz=" + name + "&" + query.Encode()
				got := read[campaignAnswer](t, owner.Client, path)
				got.ShortURLs = nil
				if want := plainAnswer(known, links, query, time.Date(2026, 3, 30, 0, 0, 0, 0, zone), 4); !reflect.DeepEqual(want, got) {
					t.Fatalf("%s (-plain count +answer):\n%s", path, gocmp.Diff(want, got))
				}
			}
			stack.Must(t, w.app.Stats.RollUp(t.Context()))
		}
	})
}

func TestGroupsAreBoundedNamedAndExported(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		owner := w.signUp(t, "")
		plain := shorten(t, owner.Client, aliased("plain"))
		links := make([]url.Values, click.MaxGroups+2)
		for i := range links {
			links[i] = url.Values{"tag": {fmt.Sprintf("=%03d", i)}}
		}
		campaignLinks(t, w, plain.Workspace, links)
		last := thing{ID: links[len(links)-1].Get("link"), Workspace: plain.Workspace}
		addClicks(t, w, last, "DE", "FR")
		addClicks(t, w, plain, "DE")
		sale := click.Conversion{ClickID: "1", Event: "sale", Value: 19.99, Click: click.Click{UnixMilli: time.Now().UnixMilli(), Workspace: last.Workspace, Link: last.ID, Country: "FR"}}
		_, _, err := w.stores.Analytics.AddConversion(t.Context(), sale)
		stack.Must(t, err)

		got := read[campaignAnswer](t, owner.Client, "/api/v1/stats?group=tag")
		equal(t, "the groups", fmt.Sprintln(len(got.Groups), got.Groups[0].Name, got.Groups[1].Name, got.Clicks, got.Previous), "100 =101 =000 3 <nil>\n")
		got = read[campaignAnswer](t, owner.Client, last.api()+"/stats?group=tag")
		equal(t, "the groups of one link", fmt.Sprint(len(got.Groups), got.Groups[0].Clicks), "1 2")
		got = read[campaignAnswer](t, owner.Client, "/api/v1/stats?tag=%3D101&group=link&link="+plain.ID)
		equal(t, "what a link outside the tag shows", fmt.Sprint(got.Clicks, got.Groups, got.ShortURLs), "0 [] map[]")
		equal(t, "the clicks before 1970", read[campaignAnswer](t, owner.Client, "/api/v1/stats?from=1970-01-01&compare=previous").Previous.Clicks, 0)

		table := owner.Get(t, "/api/v1/stats?format=csv&group=link&compare=previous").Expect(t, 200).Body
		for _, line := range []string{"total,all,3,2,1,19.99", "previous_total,all,0,0,0,0", "by_link,https://go.example.net/plain,1,1,0,0", "country,FR,1,,1,19.99", "event,sale,,,1,19.99"} {
			contains(t, table, "\n"+line+"\n")
		}
		contains(t, owner.Get(t, "/api/v1/stats?format=csv&group=tag").Body, "\nby_tag,'=101,2,2,1,19.99\n")
		for query, field := range map[string]string{
			"group=country": "group", "group=tag&group=link": "group", "compare=next": "compare", "trigger=nfc": "trigger", "utm_source=%00": "utm_source", "event=%0A": "event",
		} {
			refused(t, owner.Get(t, "/api/v1/stats?"+query), fault.InvalidRequest, field)
		}
		refused(t, owner.Get(t, "/api/v1/clicks?group=tag"), fault.InvalidRequest, "group")
	})
}
