// Package click is one counted redirect, and the statistics made from many. It does no I/O.
package click

import "iter"

// Unknown names a dimension's value when it could not be told.
const Unknown = "unknown"

// Click is one answered redirect. It holds no address and no raw header.
// Its text is valid UTF-8, and a dimension is Unknown, never empty.
type Click struct {
	// UnixMilli is when the redirect was answered.
	UnixMilli int64 `json:"at"`
	// Workspace is empty for a link made without an account, and Domain for the default domain.
	Workspace string `json:"workspace,omitempty"`
	Link      string `json:"link"`
	Domain    string `json:"domain,omitempty"`

	// Visitor is a keyed hash of address and user agent that changes every UTC day.
	Visitor uint64 `json:"visitor"`
	Bot     bool   `json:"bot,omitempty"`
	// QR says that the link was opened by scanning its QR code.
	QR bool `json:"qr,omitempty"`
	// Rule and Variant say which of the link's sent the visitor on, counted from 1; 0 is none.
	Rule    uint8 `json:"rule,omitempty"`
	Variant uint8 `json:"variant,omitempty"`

	Browser  string `json:"browser"`
	System   string `json:"system"`
	Device   string `json:"device"`
	Country  string `json:"country"`
	City     string `json:"city"`
	Referrer string `json:"referrer"`
	Language string `json:"language"`
}

// Batch is clicks that are stored together, once.
type Batch struct {
	// ID always stands for the same clicks.
	ID     string
	Clicks []Click
	// Resent says that an earlier attempt, perhaps long ago, may have stored the batch.
	Resent bool
	// Pause, if set, is called between short runs of work, so that a long batch holds up no redirect.
	Pause func()
}

// RunLength is how many clicks are worked on between pauses.
const RunLength = 64

// All yields the batch's clicks, and pauses between runs.
func (b Batch) All() iter.Seq[*Click] {
	return func(yield func(*Click) bool) {
		for i := range b.Clicks {
			if i%RunLength == RunLength-1 && b.Pause != nil {
				b.Pause()
			}
			if !yield(&b.Clicks[i]) {
				return
			}
		}
	}
}

// Systems lists the operating systems that are told apart.
func Systems() []string {
	return []string{"Android", "iOS", "Windows", "macOS", "Linux", "ChromeOS"}
}

// Devices lists the kinds of device that are told apart.
func Devices() []string { return []string{"mobile", "tablet", "desktop", "tv", "bot"} }

// The values of the dimension Trigger.
const (
	TriggerQR   = "qr"
	TriggerLink = "link"
)

// Triggers lists the ways to a link that are told apart.
func Triggers() []string { return []string{TriggerQR, TriggerLink} }

func (c *Click) trigger() string {
	if c.QR {
		return TriggerQR
	}
	return TriggerLink
}
