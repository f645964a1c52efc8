package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/wholefile"
)

type importFile struct {
	File      string `arg:"" predictor:"file" help:"The CSV, JSON or .xlsx file, a YOURLS SQL dump, or - for standard input. With --from, the old server's address."`
	DryRun    bool   `help:"Report what would happen, and change nothing."`
	DateOrder string `placeholder:"ORDER" help:"How to read a date such as 03/04/2025: dmy or mdy."`
	Domain    string `placeholder:"HOST" help:"The workspace's domain for the keys whose row names none, or one that the workspace lacks."`
	From      string `placeholder:"shlink" help:"Read links, rules and visits from a running server of this kind."`
	FromKey   string `placeholder:"KEY" help:"The old server's API key."`
	Connection
}

func (c *importFile) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) (err error) {
		switch {
		case strings.EqualFold(c.From, "shlink"):
			return c.fromShlink(ctx, s)
		case c.From != "":
			return errors.New("--from takes only shlink; for any other shortener, import its export or its SQL dump as a file")
		case strings.HasPrefix(c.File, "https://"), strings.HasPrefix(c.File, "http://"):
			return errors.New("to read a running Shlink, add --from shlink; download any other file first")
		}
		file, size := os.Stdin, int64(0)
		if c.File != "-" {
			if file, err = os.Open(c.File); err != nil {
				return err
			}
			defer file.Close()
			if info, err := file.Stat(); err == nil && info.IsDir() {
				return fmt.Errorf("%s is a folder; give a CSV, JSON or .xlsx file", c.File)
			} else if err == nil && info.Mode().IsRegular() {
				size = info.Size()
			}
		}
		// The server reads no faster than it imports links, so the bytes sent show its progress. Clicks are stored afterwards.
		progress, done := terminal.Progress(s.remarks, "Importing", size)
		body := &largeUpload{Reader: io.TeeReader(file, progress), sent: func() {
			done()
			s.remark("The file is sent. Waiting for the report, which takes a while if there are many single clicks.")
		}}
		answer, err := s.Import(ctx, body, size, client.ImportOptions{DryRun: c.DryRun, DateOrder: c.DateOrder, Domain: c.Domain})
		done()
		if err != nil {
			return err
		}
		s.show(answer.Raw, func() { c.print(s, answer.Value) })
		if failed := answer.Value.FailedCount; failed > 0 {
			return exitError{exitPartly, fmt.Sprintf("%s failed. Correct the file and import it again: links that are already there stay unchanged.", terminal.Count(failed))}
		}
		return nil
	})
}

// largeUpload calls sent once at the end of a file of more than a MiB.
type largeUpload struct {
	io.Reader
	sent func()
	size int
}

func (u *largeUpload) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if u.size += n; errors.Is(err, io.EOF) && u.size > 1<<20 {
		u.size = 0
		u.sent()
	}
	return n, err
}

func (c *importFile) print(s *session, r client.ImportReport) {
	var rows [][]string
	for _, remark := range append(r.Failed, r.Notes...) {
		rows = append(rows, []string{cmp.Or(remark.Link, strconv.Itoa(remark.Line)), cmp.Or(remark.Code, "note"), remark.Message})
	}
	where := terminal.Column{Title: "LINE", Right: true}
	if c.From != "" {
		where = terminal.Column{Title: "LINK"}
	}
	_ = s.table(where, terminal.Column{Title: "RESULT"}, terminal.Column{Title: "MESSAGE"}).Write(rows)
	if hidden := r.FailedCount + r.NoteCount - len(rows); hidden > 0 {
		s.say("… and %s more.", terminal.Count(hidden))
	}
	s.say("Read as %s: %s created, %s unchanged, %s failed.", r.Format, terminal.Count(r.Created), terminal.Count(r.Unchanged), terminal.Count(r.FailedCount))
	if r.Clicks+r.ClicksUnchanged+r.ClicksLeftOut > 0 {
		s.say("Single clicks: %s added, %s already there, %s left out.", terminal.Count(r.Clicks), terminal.Count(r.ClicksUnchanged), terminal.Count(r.ClicksLeftOut))
	}
	if c.DryRun {
		s.say("This was a dry run: nothing was changed.")
	}
}

type export struct {
	Links []string `arg:"" optional:"" name:"link" help:"The key, short URL or id of each link to export. Without any, all that the filters select."`
	Download
	LinkFilter
	Connection
}

func (c *export) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		links, err := s.findLinks(ctx, c.Links)
		if err != nil {
			return err
		}
		var ids []string
		for _, l := range links {
			ids = append(ids, l.ID)
		}
		query := c.query("")
		query.Set("ids", strings.Join(ids, ","))
		query.Set("format", c.format(c.JSON))
		return c.save(s, func(w io.Writer) error { return s.Export(ctx, query, w) })
	})
}

// Download is the flags of a command that writes a CSV or JSON file.
type Download struct {
	Output string `short:"o" placeholder:"FILE" predictor:"file" help:"Write to this file and not to standard output."`
	Format string `placeholder:"FORMAT" help:"csv or json (default: json with --json or a name that ends in .json, else csv)."`
}

func (d *Download) format(asJSON bool) string {
	if asJSON || extension(d.Output) == "json" {
		return cmp.Or(d.Format, "json")
	}
	return cmp.Or(d.Format, "csv")
}

// save replaces a file only when copyTo has written all of it.
func (d *Download) save(s *session, copyTo func(io.Writer) error) error {
	toOutput := d.Output == "" || d.Output == "-"
	if toOutput && s.width > 0 { // a bar would be drawn among the rows
		return copyTo(s.out)
	}
	progress, done := terminal.Progress(s.remarks, "Exporting", 0)
	defer done()
	if toOutput {
		return copyTo(io.MultiWriter(s.out, progress))
	}
	// Only the owner may read it: an export of links holds password hashes and the destinations behind them.
	return wholefile.Save(d.Output, 0o600, func(w io.Writer) error { return copyTo(io.MultiWriter(w, progress)) })
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}
