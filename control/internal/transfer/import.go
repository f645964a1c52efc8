// Package transfer imports links and their old clicks from files, and exports links. The file formats are in package linkfile.
package transfer

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/linkfile"
	"waypost/control/internal/links"
	"waypost/shared/account"
	"waypost/shared/click/classify"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Service imports and exports links.
type Service struct {
	*config.Settings
	stores  stores
	audit   *audit.Service
	domains *domains.Service
	links   *links.Service
	// importing is a semaphore for the imports that are running.
	importing chan struct{}
	// classifier is made by the first import that has clicks.
	classifier func() (*classify.Classifier, error)
}

type stores struct {
	Workspaces  store.Table[account.Workspace]
	VisitCounts store.Table[link.Visits]
	Analytics   store.Analytics
	Links       store.Links
	Keys        store.Keys
	Answers     store.Answers
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, audit *audit.Service, domains *domains.Service, links *links.Service) *Service {
	own := stores{all.Workspaces, all.VisitCounts, all.Analytics, all.Links, all.Keys, all.Answers}
	return &Service{
		Settings: settings, stores: own, audit: audit, domains: domains, links: links, importing: make(chan struct{}, importsAtOnce),
		classifier: sync.OnceValues(func() (*classify.Classifier, error) { return classify.New("") }),
	}
}

const (
	// MaxImportBytes is the largest file. The handler that receives it holds it to that.
	MaxImportBytes = 256 << 20
	// MaxRemarks is how many failures, and how many notes, a report lists.
	MaxRemarks = 1000

	importsAtOnce = 4
	importWait    = 5 * time.Second
	// A batch ends at either size.
	batchEntries = 1000
	batchBytes   = 4 << 20
)

// ImportOptions say how to import a file.
type ImportOptions struct {
	// DryRun gives the report that the import would give, and changes nothing.
	DryRun    bool
	DateOrder linkfile.DateOrder
	// Domain gets the keys for which the file names no domain, or one that the workspace lacks. Empty is the default domain.
	Domain string
}

// ImportReport is what became of a file's links. Its JSON form is the API's.
type ImportReport struct {
	Format    string `json:"format" doc:"The layout that was recognised, such as shlink, or plain."`
	DryRun    bool   `json:"dry_run"`
	Created   int    `json:"created"`
	Unchanged int    `json:"unchanged" doc:"Links whose key had the same destination already."`

	Clicks          int `json:"clicks" doc:"Single clicks that were added to the statistics."`
	ClicksUnchanged int `json:"clicks_unchanged" doc:"Single clicks that an earlier import had added."`
	ClicksLeftOut   int `json:"clicks_left_out" doc:"Single clicks that could not be added. The notes say why."`

	Failed      []ImportFailure `json:"failed" nullable:"false" doc:"The first 1,000."`
	FailedCount int             `json:"failed_count"`
	Notes       []linkfile.Note `json:"notes" nullable:"false" doc:"What could not be carried over, and how a row differs from the link that has its key; the first 1,000."`
	NoteCount   int             `json:"note_count"`
}

// ImportFailure is why a line gave no link.
type ImportFailure struct {
	Line    int        `json:"line"`
	Code    fault.Code `json:"error"`
	Message string     `json:"message"`
}

func (r *ImportReport) fail(line int, err error) {
	if r.FailedCount++; len(r.Failed) < MaxRemarks {
		refusal := fault.From(err)
		r.Failed = append(r.Failed, ImportFailure{line, refusal.Code, refusal.Message})
	}
}

func (r *ImportReport) note(line int, message string) {
	if r.NoteCount++; len(r.Notes) < MaxRemarks {
		r.Notes = append(r.Notes, linkfile.Note{Line: line, Message: message})
	}
}

// Import streams a file's links and clicks into the actor's workspace. It overwrites nothing and counts nothing twice,
// so after an error, which leaves in place what was stored before it, the same file can be imported again.
func (s *Service) Import(ctx context.Context, actor access.Actor, file io.Reader, options ImportOptions) (ImportReport, error) {
	if err := actor.Need(account.Editor); err != nil {
		return ImportReport{}, err
	}
	if err := options.DateOrder.Check(); err != nil {
		return ImportReport{}, err
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return ImportReport{}, err
	}
	if options.Domain, err = s.domains.OwnedBy(ctx, hosts, actor.Workspace, options.Domain); err != nil {
		return ImportReport{}, err
	}
	select {
	case s.importing <- struct{}{}:
		defer func() { <-s.importing }()
	case <-time.After(importWait):
		return ImportReport{}, fault.Limited(30 * time.Second)
	}

	im := newImporter(s, actor, options)
	defer im.history.clicks.close()
	var batch []importRow
	size := 0
	summary, err := linkfile.Read(file, options.DateOrder, func(e linkfile.Entry) error {
		if batch, size = append(batch, importRow{Entry: e}), size+e.Size; len(batch) < batchEntries && size < batchBytes {
			return nil
		}
		full := batch
		batch, size = batch[:0], 0
		return im.importBatch(ctx, full)
	}, im.addClick)
	if err == nil {
		err = im.importBatch(ctx, batch)
	}
	if err == nil {
		err = im.importHistory(ctx)
	}
	if err := cmp.Or(err, im.log(ctx, actor)); err != nil {
		return ImportReport{}, err
	}

	report := im.report
	report.Format, report.NoteCount = summary.Format, report.NoteCount+len(summary.Notes)
	report.Notes = slices.Insert(report.Notes, 0, summary.Notes...)
	report.Notes = report.Notes[:min(len(report.Notes), MaxRemarks)]
	return report, nil
}

// log writes what the import has changed to the audit log, also if it failed or its client has left.
func (im *importer) log(ctx context.Context, actor access.Actor) error {
	subject := audit.Snapshot{Type: "links", Workspace: actor.Workspace}
	add := func(name string, count int) {
		if count > 0 {
			subject.Fields = append(subject.Fields, audit.Value(name, count))
		}
	}
	add("created", im.report.Created)
	add("clicks", im.report.Clicks)
	add("totals_raised", im.raisedTotals)
	if im.report.DryRun || subject.Fields == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	return im.audit.Append(ctx, actor, audit.Did("imported", subject))
}
