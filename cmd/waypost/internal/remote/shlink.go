package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/retry"
	"waypost/cmd/waypost/internal/shlink"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/fault"
)

const (
	// A bundle is sent when it reaches one of these, so a run that is killed loses no more.
	bundleLinks  = 500
	bundleVisits = 100_000
	bundleTime   = 30 * time.Second

	// maxRemarks is how many failures, and how many notes, the report lists.
	maxRemarks = 1000
)

// shlinkImport is one run of import --from shlink.
type shlinkImport struct {
	*session
	from       *shlink.Client
	options    client.ImportOptions
	retry      retry.Policy
	bundle     *shlink.Bundle
	lastSent   time.Time
	checkpoint checkpoint
	report     client.ImportReport
	// seen holds the names of the links that were listed so far, of total. resumed of them were done by an earlier run.
	seen           map[fingerprint]bool
	total, resumed int
	// incomplete holds the links of the bundle that failed, or whose visits were not found.
	incomplete map[string]bool
	sentVisits int
	progress   rate.Sometimes
}

func (c *importFile) fromShlink(ctx context.Context, s *session) (err error) {
	im := shlinkImport{
		session: s, lastSent: time.Now(), seen: map[fingerprint]bool{}, incomplete: map[string]bool{}, progress: rate.Sometimes{Interval: 2 * time.Second},
		options: client.ImportOptions{DryRun: c.DryRun, Domain: c.Domain},
		report:  client.ImportReport{Format: "shlink-api", DryRun: c.DryRun, Failed: []client.Remark{}, Notes: []client.Remark{}},
		retry: retry.Policy{Attempts: 9, FirstWait: 250 * time.Millisecond, Notify: func(failure error, wait time.Duration) {
			s.remark("Trying again in %v: %v", wait, failure)
		}},
	}
	if im.from, err = shlink.New(c.File, c.FromKey, im.retry); err != nil {
		return err
	}
	if strings.EqualFold(im.from.Address().Host, s.Server.Host) {
		return errors.New("the old server and --server are the same, which would count every click twice")
	}
	// An empty list shows at once, and not after the first visits are read, that the key may not import.
	if _, err := s.Import(ctx, strings.NewReader("[]"), 0, client.ImportOptions{DryRun: true, Domain: c.Domain}); err != nil {
		return err
	}
	if im.bundle, err = shlink.NewBundle(); err != nil {
		return err
	}
	defer im.bundle.Close()
	if !c.DryRun {
		im.checkpoint = openCheckpoint(im.from.Address().String(), s.Server.String(), s.Workspace, s.Key, c.Domain)
	}

	err = im.run(ctx)
	if err != nil && im.report.Created+im.report.Unchanged+im.report.FailedCount == 0 {
		return err
	}
	raw, _ := json.Marshal(im.report) // plain data
	s.show(raw, func() { c.print(s, im.report) })
	switch failed := im.report.FailedCount; {
	case err != nil:
		return exitError{exitFailed, fmt.Sprintf("%v. Run the same command again to go on from here.", strings.TrimSuffix(err.Error(), "."))}
	case len(im.seen) < im.total:
		return exitError{exitPartly, fmt.Sprintf("Shlink listed %s of its %s links, since they changed meanwhile. Run the same command again.", terminal.Count(len(im.seen)), terminal.Count(im.total))}
	case failed > 0:
		return exitError{exitPartly, fmt.Sprintf("%s failed. Remove the causes and run the same command again: nothing is counted twice.", terminal.Count(failed))}
	}
	return nil
}

func (im *shlinkImport) run(ctx context.Context) error {
	var sendErr error
	err := im.from.EachLink(ctx, func(l shlink.Link, total int) error {
		if im.sendBefore(l) {
			if sendErr = im.send(ctx); sendErr != nil {
				return sendErr
			}
		}
		return im.read(ctx, l, total)
	})
	if sendErr == nil && ctx.Err() == nil { // what was read before Shlink failed is kept too
		err = cmp.Or(err, im.send(ctx))
	}
	if im.resumed > 0 {
		im.remark("Passed over %s links that an interrupted run had imported.", terminal.Count(im.resumed))
	}
	if err == nil {
		im.checkpoint.remove()
	}
	return err
}

// sendBefore reports whether the bundle is due. The links that share a short code stay together,
// since they become one, with the sum of their totals, where the workspace lacks their domains.
func (im *shlinkImport) sendBefore(next shlink.Link) bool {
	links := im.bundle.Links
	if len(links) == 0 || links[len(links)-1].ShortCode == next.ShortCode {
		return false
	}
	return len(links) >= bundleLinks || im.bundle.Visits >= bundleVisits || time.Since(im.lastSent) >= bundleTime
}

func (im *shlinkImport) read(ctx context.Context, l shlink.Link, total int) error {
	name := fingerprintOf([]byte(l.Domain + "/" + l.ShortCode))
	if im.total = total; im.seen[name] {
		return nil
	}
	im.seen[name] = true
	if im.checkpoint.done[fingerprintOf(l.Raw)] {
		im.resumed++
		return nil
	}
	im.showProgress()
	err := im.bundle.Add(ctx, im.from, l, im.showProgress)
	if errors.Is(err, shlink.ErrNoVisits) {
		im.incomplete[l.ShortURL] = true
		im.report.NoteCount++
		im.report.Notes = appendRemark(im.report.Notes, client.Remark{Link: l.ShortURL, Message: "Shlink did not find this link's visits, so it has only their total."})
		return nil
	}
	return err
}

func (im *shlinkImport) showProgress() {
	im.progress.Do(func() {
		im.remark("Reading link %s of %s; %s visits so far.", terminal.Count(len(im.seen)), terminal.Count(im.total), terminal.Count(im.sentVisits+im.bundle.Visits))
	})
}

// send imports the bundle and empties it.
func (im *shlinkImport) send(ctx context.Context) error {
	if len(im.bundle.Links) == 0 {
		return nil
	}
	var answer client.Answer[client.ImportReport]
	if err := im.retry.Do(ctx, func() (err error) {
		content := im.bundle.Open()
		answer, err = im.Import(ctx, content, content.Size(), im.options)
		refusal, refused := errors.AsType[*fault.Error](err)
		if err != nil && (!refused || refusal.Code == fault.RateLimited || refusal.Code == fault.Unavailable) {
			return retry.Later(err, 0)
		}
		return err
	}); err != nil {
		return err
	}
	im.addReport(answer.Value)
	var done []fingerprint
	for _, l := range im.bundle.Links {
		if !im.incomplete[l.ShortURL] {
			done = append(done, fingerprintOf(l.Raw))
		}
	}
	if err := im.checkpoint.add(done); err != nil {
		im.remark("If this run is interrupted, the next one will read everything again: %v", err)
		im.checkpoint.path = ""
	}
	im.sentVisits, im.lastSent = im.sentVisits+im.bundle.Visits, time.Now()
	im.bundle.Clear()
	clear(im.incomplete)
	return nil
}

// addReport adds the bundle's report to that of the run, with short URLs in place of its lines.
func (im *shlinkImport) addReport(part client.ImportReport) {
	r := &im.report
	r.Created, r.Unchanged, r.FailedCount = r.Created+part.Created, r.Unchanged+part.Unchanged, r.FailedCount+part.FailedCount
	r.Clicks, r.ClicksUnchanged, r.ClicksLeftOut = r.Clicks+part.Clicks, r.ClicksUnchanged+part.ClicksUnchanged, r.ClicksLeftOut+part.ClicksLeftOut
	r.NoteCount += part.NoteCount
	named := func(remark client.Remark) client.Remark {
		after, _ := slices.BinarySearchFunc(im.bundle.Links, remark.Line+1, func(l shlink.Bundled, line int) int { return l.Line - line })
		remark.Line, remark.Link = 0, im.bundle.Links[max(after-1, 0)].ShortURL
		return remark
	}
	for _, failure := range part.Failed {
		r.Failed = appendRemark(r.Failed, named(failure))
		im.incomplete[named(failure).Link] = true
	}
	for _, note := range part.Notes {
		r.Notes = appendRemark(r.Notes, named(note))
	}
}

func appendRemark(remarks []client.Remark, remark client.Remark) []client.Remark {
	if len(remarks) == maxRemarks {
		return remarks
	}
	return append(remarks, remark)
}
