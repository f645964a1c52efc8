// Package transfer imports links from files and exports them. The file formats are in package linkfile.
package transfer

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/linkfile"
	"waypost/control/internal/links"
	"waypost/shared/account"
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
}

type stores struct {
	Workspaces  store.Table[account.Workspace]
	VisitCounts store.Table[link.Visits]
	Analytics   store.Analytics
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, audit *audit.Service, domains *domains.Service, links *links.Service) *Service {
	own := stores{all.Workspaces, all.VisitCounts, all.Analytics}
	return &Service{Settings: settings, stores: own, audit: audit, domains: domains, links: links, importing: make(chan struct{}, importsAtOnce)}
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
}

// ImportReport is what became of a file's links. Its JSON form is the API's.
type ImportReport struct {
	Format    string `json:"format" doc:"The layout that was recognised, such as shlink, or plain."`
	DryRun    bool   `json:"dry_run"`
	Created   int    `json:"created"`
	Unchanged int    `json:"unchanged" doc:"Links whose key had the same destination already."`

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

// Import streams a file's links into the actor's workspace. It overwrites nothing, so after an
// error, which leaves the links before it in place, the same file can be imported again.
func (s *Service) Import(ctx context.Context, actor access.Actor, file io.Reader, options ImportOptions) (ImportReport, error) {
	if err := actor.Need(account.Editor); err != nil {
		return ImportReport{}, err
	}
	if err := options.DateOrder.Check(); err != nil {
		return ImportReport{}, err
	}
	select {
	case s.importing <- struct{}{}:
		defer func() { <-s.importing }()
	case <-time.After(importWait):
		return ImportReport{}, fault.Limited(30 * time.Second)
	}

	im := newImporter(s, actor, options.DryRun)
	var batch []importRow
	size := 0
	summary, err := linkfile.Read(file, options.DateOrder, func(e linkfile.Entry) error {
		if batch, size = append(batch, importRow{Entry: e}), size+e.Size; len(batch) < batchEntries && size < batchBytes {
			return nil
		}
		full := batch
		batch, size = batch[:0], 0
		return im.importBatch(ctx, full)
	})
	if err == nil {
		err = im.importBatch(ctx, batch)
	}
	if created := im.report.Created; created > 0 && !options.DryRun {
		subject := audit.Snapshot{Type: "links", Workspace: actor.Workspace, Fields: []audit.Field{audit.Value("created", created)}}
		err = cmp.Or(err, s.audit.Append(ctx, actor, audit.Did("imported", subject)))
	}
	if err != nil {
		return ImportReport{}, err
	}

	report := im.report
	report.Format, report.NoteCount = summary.Format, report.NoteCount+len(summary.Notes)
	report.Notes = slices.Insert(report.Notes, 0, summary.Notes...)
	report.Notes = report.Notes[:min(len(report.Notes), MaxRemarks)]
	return report, nil
}
