package click

import "time"

// Part is a piece of everything that an analytics store holds, as a backup carries it.
// Its totals already include its clicks and those of the other parts.
type Part struct {
	Clicks []Click `json:"clicks,omitempty"`
	// Arrivals has the number of the Arrival that each click came in, or 0. It may be shorter than Clicks.
	Arrivals []int64 `json:"arrivals,omitempty"`
	Totals   []Total `json:"totals,omitempty"`
	Claims   []Claim `json:"claims,omitempty"`
	Moves    []Move  `json:"moves,omitempty"`

	Conversions []Conversion `json:"conversions,omitempty"`
}

// ArrivalOf returns the number of the arrival of the click at an index, or 0 if that is not known.
func (p *Part) ArrivalOf(i int) int64 {
	if i < len(p.Arrivals) {
		return p.Arrivals[i]
	}
	return 0
}

// AllMoves returns the moves, and the claims as moves from no workspace.
func (p *Part) AllMoves() []Move {
	moves := make([]Move, 0, len(p.Claims)+len(p.Moves))
	for _, claim := range p.Claims {
		moves = append(moves, claim.Move())
	}
	return append(moves, p.Moves...)
}

// PartSize is about how many records a store puts in one part.
const PartSize = 20_000

// Total is a link's number of clicks, also those that retention has removed.
// A link that changed workspace may have several, which add up.
type Total struct {
	Workspace string `json:"workspace,omitempty"`
	Link      string `json:"link"`
	Clicks    int64  `json:"clicks"`
}

// Claim says that a link made without an account now belongs to a workspace.
type Claim struct {
	Workspace string `json:"workspace"`
	Link      string `json:"link"`
}

// Move returns the claim as a move from no workspace.
func (c Claim) Move() Move { return Move{Link: c.Link, To: c.Workspace} }

// Move says that a link has left a workspace, and where it is now. A click stays stored
// under the workspace that had its link at the time, and counts towards the one that has it now.
type Move struct {
	Link string `json:"link"`
	From string `json:"from"`
	To   string `json:"to"`
}

// arrivalsKept is how long a backup carries the arrival of a click. Older clicks are restored without one, which packs them better.
const arrivalsKept = 7 * 24 * time.Hour

// Packer collects records into parts, and passes each part to a callback.
type Packer struct {
	// Part holds the records that have not been passed on yet.
	Part
	Visit func(Part) error
}

// AddClicks adds clicks of one arrival to the part.
func (p *Packer) AddClicks(arrival int64, clicks ...Click) error {
	if p.Clicks = append(p.Clicks, clicks...); time.Since(time.Unix(0, arrival)) > arrivalsKept {
		arrival = 0
	}
	for range clicks {
		p.Arrivals = append(p.Arrivals, arrival)
	}
	return p.Added()
}

// AddMove adds a move to the part, as a claim if it is from no workspace.
func (p *Packer) AddMove(m Move) error {
	if m.From == "" {
		p.Claims = append(p.Claims, Claim{Workspace: m.To, Link: m.Link})
	} else {
		p.Moves = append(p.Moves, m)
	}
	return p.Added()
}

// AddConversion adds a conversion to the part.
func (p *Packer) AddConversion(c *Conversion) error {
	p.Conversions = append(p.Conversions, *c)
	return p.Added()
}

// Added passes the part on if it is full. Call it after adding to the part.
func (p *Packer) Added() error {
	if p.size() < PartSize {
		return nil
	}
	return p.Flush()
}

// Flush passes the part on unless it is empty.
func (p *Packer) Flush() error {
	if p.size() == 0 {
		return nil
	}
	full := p.Part
	p.Part = Part{}
	return p.Visit(full)
}

func (p *Packer) size() int {
	return len(p.Clicks) + len(p.Totals) + len(p.Claims) + len(p.Moves) + len(p.Conversions)
}
