package link

import (
	"slices"
	"strings"
	"time"
)

// Domain is a host name, other than the base URL's, with keys of its own.
type Domain struct {
	Host string `json:"host"`
	// Workspace owns the domain and its settings. SharedWith are the others that may have keys on it, and outlast its owner.
	Workspace  string   `json:"workspace"`
	SharedWith []string `json:"shared_with,omitempty"`
	// RootURL and NotFoundURL, when set, are where "/" and unknown keys lead.
	RootURL     string `json:"root_url,omitempty"`
	NotFoundURL string `json:"not_found_url,omitempty"`
	DomainFiles
	CreatedAt time.Time `json:"created_at"`
	// Block is set while the domain is blocked with an account.
	Block *DomainBlock `json:"block,omitempty"`
}

// DomainBlock keeps a blocked domain's RootURL and NotFoundURL, so that edges stop using them until it is unblocked.
type DomainBlock struct {
	Causes      BlockCauses `json:"causes"`
	RootURL     string      `json:"root_url,omitempty"`
	NotFoundURL string      `json:"not_found_url,omitempty"`
}

// Former reports whether the domain was taken from all its workspaces. Its record stays, because
// an edge serves the default domain's keys on every host that it has no record of.
func (d *Domain) Former() bool { return d.Workspace == "" && len(d.SharedWith) == 0 }

// OpenTo reports whether a workspace may have keys on the domain.
func (d *Domain) OpenTo(workspace string) bool {
	return workspace != "" && (workspace == d.Workspace || slices.Contains(d.SharedWith, workspace))
}

// SetBlock adds or removes one cause of the domain's block.
func (d *Domain) SetBlock(cause BlockCause, on bool) {
	block := DomainBlock{RootURL: d.RootURL, NotFoundURL: d.NotFoundURL}
	if d.Block != nil {
		block = *d.Block
	}
	var blocked bool
	if blocked, block.Causes = block.Causes.Set(d.Block != nil, cause, on); blocked {
		d.RootURL, d.NotFoundURL, d.Block = "", "", &block
	} else {
		d.RootURL, d.NotFoundURL, d.Block = block.RootURL, block.NotFoundURL, nil
	}
}

// BlockedHost is a host, with all its subdomains, to which no link may lead.
type BlockedHost struct {
	Host      string    `json:"host"`
	Reason    string    `json:"reason,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// Blocklist is a set of blocked hosts.
type Blocklist map[string]struct{}

// NewBlocklist returns the set of the hosts.
func NewBlocklist(hosts []BlockedHost) Blocklist {
	list := make(Blocklist, len(hosts))
	for _, h := range hosts {
		list[h.Host] = struct{}{}
		if host, err := ParseHost(h.Host); err == nil { // an address may be stored in another notation
			list[host] = struct{}{}
		}
	}
	return list
}

// HasHost reports whether host, as ParseHost returns it, or a domain above it is blocked.
func (b Blocklist) HasHost(host string) bool {
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if _, ok := b[host]; ok {
			return true
		}
	}
	return false
}

// HasAny reports whether one of the URLs leads to a blocked host.
func (b Blocklist) HasAny(urls ...string) bool {
	if len(b) == 0 {
		return false
	}
	for _, u := range urls {
		if d, err := ParseStored(u); err == nil && b.HasHost(d.Host) {
			return true
		}
	}
	return false
}

// Report is a visitor's complaint about a link or a poll, waiting for an administrator.
type Report struct {
	ID string `json:"id"`
	Name
	// Target is the id of the link or poll that had the name when it was reported.
	Target    string    `json:"target"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"created_at"`
}
