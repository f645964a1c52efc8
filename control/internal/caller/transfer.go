package caller

import (
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	// TransferTime is how long an import or an export may take in all.
	TransferTime = 2 * time.Hour
	// transferStall is how long the client may keep one read or write of it waiting.
	transferStall = time.Minute
)

// Transfer streams a large file. It replaces the server's timeouts: the whole may take long, but no read or write may stall.
type Transfer struct {
	body       io.Reader
	answer     io.Writer
	connection *http.ResponseController
}

// NewTransfer returns a Transfer that reads body and writes the answer.
func NewTransfer(w http.ResponseWriter, body io.Reader) Transfer {
	t := Transfer{body: body, answer: w, connection: http.NewResponseController(w)}
	// These fail only where there are no deadlines, or no connection, which the next read or write will report.
	_ = t.connection.SetReadDeadline(time.Now().Add(TransferTime))
	_ = t.connection.SetWriteDeadline(time.Now().Add(TransferTime))
	return t
}

func (t Transfer) Read(p []byte) (int, error) {
	_ = t.connection.SetReadDeadline(time.Now().Add(transferStall))
	n, err := t.body.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		// After the body, net/http takes a passed deadline for a client that has left.
		_ = t.connection.SetReadDeadline(time.Now().Add(TransferTime))
	}
	return n, err
}

func (t Transfer) Write(p []byte) (int, error) {
	_ = t.connection.SetWriteDeadline(time.Now().Add(transferStall))
	defer func() { _ = t.connection.SetWriteDeadline(time.Now().Add(TransferTime)) }()
	return t.answer.Write(p)
}

// Download is a Transfer of a file to save. Its headers are set by the first
// write, so an error before that is not saved under the file's name.
type Download struct {
	Transfer
	header          http.Header
	name, mediaType string
	begun           bool
}

// NewDownload returns a Download. The name must need no quoting.
func NewDownload(w http.ResponseWriter, name, mediaType string) *Download {
	return &Download{Transfer: NewTransfer(w, http.NoBody), header: w.Header(), name: name, mediaType: mediaType}
}

func (d *Download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.header.Set("Content-Type", d.mediaType)
		d.header.Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
	}
	return d.Transfer.Write(p)
}
