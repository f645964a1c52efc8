package backup

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"waypost/shared/account"
	"waypost/shared/certificate"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/link/linktest"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

const firstLine = `{"format":"waypost-backup","version":1}` + "\n"

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func packed(t *testing.T, text string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, err := io.WriteString(w, text)
	must(t, err, w.Close())
	return file.Bytes()
}

func archiveOf(t *testing.T, s store.Stores) []byte {
	var file bytes.Buffer
	_, err := Write(t.Context(), s, &file)
	must(t, err)
	return file.Bytes()
}

func sampleTally() poll.Tally {
	return poll.Tally{
		Poll: "Poll123", Stamp: poll.Stamp{Epoch: 4, Version: 2}, Ballots: 2,
		Counts: map[poll.Mark]int64{"0": 1, "1": 1}, Voters: map[string]poll.Marks{"first": "0", "second": "1"},
	}
}

// fill stores live counts that are ahead of their copies, and a total that has outlived one of its clicks.
func fill(t *testing.T, s store.Stores, links int) {
	ctx, now := t.Context(), link.Stored(time.Now())
	batch := make([]link.Link, links)
	for i := range batch {
		batch[i] = link.Link{ID: fmt.Sprint("l", i), Name: link.Name{Key: fmt.Sprint("k", i)}, Workspace: "w", URL: "https://example.com/?a&b", CreatedAt: now}
	}
	batch[0].MaxVisits, batch[1].DeletedAt = 5, now
	_, err := s.Links.Create(ctx, batch)
	p := poll.Poll{ID: "Poll123", Title: "Lunch?", Options: []string{"Soup", "Pie"}, CreatedAt: now}
	clicks := []click.Click{{UnixMilli: now.UnixMilli(), Workspace: "w", Link: "l0", Visitor: 1<<64 - 1}, {UnixMilli: 1e12, Workspace: "w", Link: "l0"}}
	must(t, err, s.Polls.Create(ctx, p), s.Tallies.Resume(ctx, p.Gate(), sampleTally()), s.TallyCopies.Insert(ctx, poll.Tally{Poll: p.ID}),
		s.Visits.Resume(ctx, link.Visits{Link: "l0", Spent: 3}), s.VisitCounts.Insert(ctx, link.Visits{Link: "l0", Spent: 1}),
		s.Users.Insert(ctx, account.User{ID: "u", Email: "owner@example.com", Workspace: "w"}),
		s.Analytics.Add(ctx, click.Batch{ID: "b", Clicks: clicks}), s.Analytics.Expire(ctx, now.AddDate(0, -2, 0)))
}

func TestEverythingSurvivesTheWayToAClusterAndBack(t *testing.T) {
	ctx, from := t.Context(), storetest.Standalone(t)
	fill(t, from, linkBatch+2)
	for _, to := range []store.Stores{storetest.Cluster(t, storetest.Engines(t)), storetest.Standalone(t)} {
		must(t, to.Tickets.Insert(ctx, account.Ticket{ID: "first administrator"}), to.Certificates.Insert(ctx, certificate.Certificate{Host: "go.example"}))
		must(t, Restore(ctx, to, bytes.NewReader(archiveOf(t, from)), func(warning string) { t.Error(warning) }))

		contents, err := Verify(ctx, bytes.NewReader(archiveOf(t, to)))
		must(t, err)
		same(t, "contents", contents, Contents{Links: linkBatch + 2, Polls: 1, Records: 3, Clicks: 1})
		names := []link.Name{{Key: "k0"}, {Key: "k1"}, {Key: fmt.Sprint("k", linkBatch+1)}, {Key: "Poll123"}}
		was, err1 := from.Keys.Resolve(ctx, names)
		is, err2 := to.Keys.Resolve(ctx, names)
		tally, err3 := to.Tallies.Export(ctx, "Poll123")
		tallyCopy, err4 := to.TallyCopies.Get(ctx, "Poll123")
		spent, err5 := to.Visits.Spent(ctx, "l0")
		spentCopy, err6 := to.VisitCounts.Get(ctx, "l0")
		totals, err7 := to.Analytics.Totals(ctx, []string{"l0"})
		user, err8 := to.Users.GetUnique(ctx, "owner@example.com")
		must(t, err1, err2, err3, err4, err5, err6, err7, err8)
		same(t, "holders", is, was)
		same(t, "the tally and its copy", []poll.Tally{tally, tallyCopy}, []poll.Tally{sampleTally(), sampleTally()})
		same(t, "visits, their copy and the total", []int64{spent, spentCopy.Spent, totals[0]}, []int64{3, 3, 2})
		same(t, "user", user.ID, "u")
		from = to
	}
}

func TestEveryFieldOfALinkSurvives(t *testing.T) {
	ctx, from, l := t.Context(), storetest.Standalone(t), linktest.Full()
	_, err := from.Links.Create(ctx, []link.Link{l})
	must(t, err)
	for _, to := range []store.Stores{storetest.Cluster(t, storetest.Engines(t)), storetest.Standalone(t)} {
		must(t, Restore(ctx, to, bytes.NewReader(archiveOf(t, from)), func(warning string) { t.Error(warning) }))
		holders, err := to.Keys.Resolve(ctx, []link.Name{l.Name})
		must(t, err)
		same(t, "the link", holders[0].Link, &l)
		from = to
	}
}

func TestAnArchiveIsRefusedByName(t *testing.T) {
	const end = `{"end":{}}` + "\n"
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"an empty file":    {nil, "cut off"},
		"plain text":       {[]byte("key,url\na,https://example.com\n"), "not a Waypost backup"},
		"other gzip":       {packed(t, `{"links": []}`), "not a Waypost backup"},
		"a later version":  {packed(t, `{"format":"waypost-backup","version":4,"more":1}`+"\n<>"), "format version 4"},
		"no last line":     {packed(t, firstLine), "cut off"},
		"a line missing":   {packed(t, firstLine+`{"end":{"links":1}}`), "should hold links: 1"},
		"an unknown field": {packed(t, firstLine+`{"link":{"colour":1}}`+end), `unknown field "colour"`},
		"an unknown table": {packed(t, firstLine+`{"record":{"table":"keys"}}`+end), `no table "keys"`},
		"two in one file":  {slices.Repeat(packed(t, firstLine+end), 2), "follows its end"},
	} {
		if _, err := Verify(t.Context(), bytes.NewReader(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func unpacked(t *testing.T, file []byte) string {
	r, err := gzip.NewReader(bytes.NewReader(file))
	must(t, err)
	text, err := io.ReadAll(r)
	must(t, err)
	return string(text)
}

// Not every byte of a gzip file carries data: the header has a time, blocks end in padding, and a
// back-reference may point at either of two equal strings. The checksum covers the text, not those.
func TestEveryCutAndEveryChangeToTheDataIsNoticed(t *testing.T) {
	s := storetest.Standalone(t)
	fill(t, s, 3)
	file := archiveOf(t, s)
	text := unpacked(t, file)
	for i := range file {
		if _, err := Verify(t.Context(), bytes.NewReader(file[:i])); !errors.Is(err, ErrCutOff) {
			t.Fatalf("cut to %d of %d bytes: %v", i, len(file), err)
		}
		changed := slices.Clone(file)
		changed[i] ^= 0xff
		const gzipHeader = 10
		switch _, err := Verify(t.Context(), bytes.NewReader(changed)); {
		case err == nil:
			same(t, fmt.Sprintf("the text with byte %d of %d changed", i, len(file)), unpacked(t, changed), text)
		case errors.Is(err, ErrDamaged), errors.Is(err, ErrCutOff), errors.Is(err, ErrForeign) && i < gzipHeader:
		default:
			t.Fatalf("byte %d of %d changed: %v", i, len(file), err)
		}
	}
}

func TestATargetWithAnythingInItIsRefused(t *testing.T) {
	for holds, use := range map[string]func(store.Stores) error{
		"links or polls": func(s store.Stores) error { return s.Polls.Create(t.Context(), poll.Poll{ID: "p"}) },
		"users":          func(s store.Stores) error { return s.Users.Insert(t.Context(), account.User{ID: "u"}) },
		"clicks": func(s store.Stores) error {
			return s.Analytics.Add(t.Context(), click.Batch{ID: "b", Clicks: []click.Click{{Link: "l"}}})
		},
	} {
		s := storetest.Standalone(t)
		must(t, use(s))
		err := Restore(t.Context(), s, bytes.NewReader(packed(t, firstLine+`{"end":{}}`)), nil)
		if !errors.Is(err, ErrNotEmpty) || !strings.Contains(err.Error(), holds) {
			t.Errorf("a target with %s: %v", holds, err)
		}
	}
}

func TestWhatChangedHandsDuringTheBackupGoesToItsLaterHolder(t *testing.T) {
	file := packed(t, firstLine+`{"link":{"id":"old","key":"k"}} {"link":{"id":"new","key":"k"}}
		{"record":{"table":"users","id":"old","unique":"a@example.com","body":{"id":"old"}}}
		{"record":{"table":"users","id":"new","unique":"a@example.com","body":{"id":"new"}}}
		{"end":{"links":2,"records":2}}`)
	s, warnings := storetest.Standalone(t), 0
	must(t, Restore(t.Context(), s, bytes.NewReader(file), func(string) { warnings++ }))
	l, err1 := s.Links.Get(t.Context(), "new")
	user, err2 := s.Users.GetUnique(t.Context(), "a@example.com")
	must(t, err1, err2)
	same(t, "key, user and warnings", fmt.Sprintln(l.Key, user.ID, warnings), "k new 2\n")
}
