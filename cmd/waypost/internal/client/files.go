package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

// ImportReport is what an import did, or would do.
type ImportReport struct {
	Format      string   `json:"format"`
	DryRun      bool     `json:"dry_run"`
	Created     int      `json:"created"`
	Unchanged   int      `json:"unchanged"`
	FailedCount int      `json:"failed_count"`
	Failed      []Remark `json:"failed"`
	NoteCount   int      `json:"note_count"`
	Notes       []Remark `json:"notes"`

	Clicks          int `json:"clicks"`
	ClicksUnchanged int `json:"clicks_unchanged"`
	ClicksLeftOut   int `json:"clicks_left_out"`
}

// Remark is a failure or a note about one line of a file.
type Remark struct {
	Line int `json:"line,omitempty"`
	// Link is the short URL on the old server, in place of a line, where there is no file.
	Link    string `json:"link,omitempty"`
	Code    string `json:"error,omitempty"`
	Message string `json:"message"`
}

// ImportOptions say how to import a file. The texts may be empty.
type ImportOptions struct {
	DryRun            bool
	DateOrder, Domain string
}

// Import sends a file, whose size is 0 when it is not known.
func (c *Client) Import(ctx context.Context, file io.Reader, size int64, o ImportOptions) (Answer[ImportReport], error) {
	return decode[ImportReport](c.fetch(ctx, request{
		method: http.MethodPost, path: "/imports", query: url.Values{"dry_run": {strconv.FormatBool(o.DryRun)}, "date_order": {o.DateOrder}, "domain": {o.Domain}},
		body: file, length: size, contentType: "application/octet-stream",
	}))
}

// Export copies the links that the query selects to w, in its format. After an error, what was written is incomplete.
func (c *Client) Export(ctx context.Context, query url.Values, w io.Writer) error {
	return c.download(ctx, get("/exports/links", query), w)
}

func (c *Client) download(ctx context.Context, r request, w io.Writer) error {
	body, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err := io.Copy(w, body); err != nil {
		return fmt.Errorf("the export broke off: %w", err)
	}
	return nil
}
