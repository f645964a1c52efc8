package click

// Part is a piece of everything that an analytics store holds, as a backup carries it.
// Its totals already include its clicks and those of the other parts.
type Part struct {
	Clicks []Click `json:"clicks,omitempty"`
	Totals []Total `json:"totals,omitempty"`
	Claims []Claim `json:"claims,omitempty"`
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

// Packer collects records into parts, and passes each part to a callback.
type Packer struct {
	// Part holds the records that have not been passed on yet.
	Part
	Visit func(Part) error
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

func (p *Packer) size() int { return len(p.Clicks) + len(p.Totals) + len(p.Claims) }
