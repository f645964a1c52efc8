package linkfile

import (
	"net/netip"
	"time"
)

// Source is a link's name on the old server, exactly as the file has it. It joins clicks to their link.
type Source struct{ Domain, Key string }

// Click is one visit that the old server logged. It may come before the Entry of its link, and there may be none.
type Click struct {
	Line   int
	Source Source
	// At is zero if the file's time cannot be read.
	At time.Time
	// The rest is empty where the old server does not tell. It is not checked.
	Addr                           netip.Addr
	Agent, Referrer, Country, City string
	// Person says that the old server did not take the visitor for a bot.
	Person bool
}
