package click

import "time"

// Arrival is the clicks that a store took in one write. Following the arrivals finds every click, however late it was shipped.
type Arrival struct {
	// Number is when the write began, in Unix nanoseconds by the store's clock. So an arrival can appear after one with a higher number.
	Number int64
	// Clicks is at least the number of those that the feed selects.
	Clicks int64
}

// Feed selects the clicks that a workspace's links got from a moment on, while they were its links.
type Feed struct {
	Workspace string
	Since     time.Time
}
