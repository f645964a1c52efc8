package store

import (
	"waypost/shared/account"
	"waypost/shared/certificate"
	"waypost/shared/link"
	"waypost/shared/poll"
)

// Tables are the catalog's small tables.
type Tables struct {
	// Records is what they are all stored in, and Names lists them, for work on every table.
	Records Records
	Names   []string

	Users        Table[account.User]
	Workspaces   Table[account.Workspace]
	Logos        Table[account.Logo]
	UTMTemplates Table[account.UTMTemplate]
	Members      Table[account.Member]
	APIKeys      Table[account.APIKey]
	Tickets      Table[account.Ticket]
	Shares       Table[account.Share]
	Identities   Table[account.Identity]
	LoginPolicy  Table[account.LoginPolicy]
	Domains      Table[link.Domain]
	BlockedHosts Table[link.BlockedHost]
	Reports      Table[link.Report]
	// VisitCounts is the archived copy of Live.Visits.
	VisitCounts Table[link.Visits]
	// TallyCopies is the archived copy of Live.Tallies. TallyHeads is the same records with the names of their
	// pieces, and TallyPieces is those. All are in one table, because an edge has the right to read that one.
	TallyCopies Table[poll.Tally]
	TallyHeads  Table[TallyCopy]
	TallyPieces Table[TallyPiece]
	PollInvites Table[poll.Invites]
	// PollRuns are found by their poll as the pieces of a tally are.
	PollRuns Table[poll.Run]
	Jobs     Table[Job]
	Audit    Table[AuditEntry]
	WebhookTables
	// Certificates are found by Due when their next order is.
	Certificates Table[certificate.Certificate]
	// Restores is not among Names, since it is about the data and no part of it.
	Restores Table[UnfinishedRestore]
}

// NewTables names each table and says by which keys its rows are found.
func NewTables(records Records) Tables {
	t := Tables{Records: records}
	t.Users = addTable(&t, "users", func(u account.User) RecordKeys {
		return RecordKeys{ID: u.ID, Unique: u.Email, Workspace: u.Workspace}
	})
	t.Workspaces = addTable(&t, "workspaces", func(w account.Workspace) RecordKeys { return RecordKeys{ID: w.ID} })
	t.Logos = addTable(&t, "logos", func(l account.Logo) RecordKeys { return RecordKeys{ID: l.Workspace} })
	t.UTMTemplates = addTable(&t, "utm_templates", func(u account.UTMTemplate) RecordKeys {
		return RecordKeys{ID: u.ID, Unique: account.UTMTemplateKey(u.Workspace, u.Name), Workspace: u.Workspace}
	})
	t.Members = addTable(&t, "members", func(m account.Member) RecordKeys {
		return RecordKeys{ID: account.MemberID(m.Workspace, m.User), Workspace: m.Workspace, User: m.User}
	})
	t.APIKeys = addTable(&t, "api_keys", func(k account.APIKey) RecordKeys {
		return RecordKeys{ID: k.ID, Unique: k.Hash, Workspace: k.Workspace, User: k.User}
	})
	t.Tickets = addTable(&t, "tickets", func(k account.Ticket) RecordKeys {
		return RecordKeys{ID: k.ID, Unique: k.Hash, Workspace: k.Workspace, User: k.User, ExpiresAt: k.ExpiresAt}
	})
	t.Shares = addTable(&t, "shares", func(s account.Share) RecordKeys {
		return RecordKeys{ID: s.ID, Unique: s.Hash, Workspace: s.Workspace, ExpiresAt: s.ExpiresAt}
	})
	t.Identities = addTable(&t, "identities", func(i account.Identity) RecordKeys {
		return RecordKeys{ID: i.ID, Unique: i.User + " " + i.Issuer, User: i.User}
	})
	t.LoginPolicy = addTable(&t, "login_policy", func(account.LoginPolicy) RecordKeys { return RecordKeys{ID: account.LoginPolicyID} })
	t.Domains = addTable(&t, "domains", func(d link.Domain) RecordKeys { return RecordKeys{ID: d.Host, Workspace: d.Workspace} })
	t.BlockedHosts = addTable(&t, "blocked_hosts", func(h link.BlockedHost) RecordKeys { return RecordKeys{ID: h.Host} })
	t.Reports = addTable(&t, "reports", func(r link.Report) RecordKeys { return RecordKeys{ID: r.ID} })
	t.VisitCounts = addTable(&t, "visit_counts", func(v link.Visits) RecordKeys { return RecordKeys{ID: v.Link} })
	t.TallyCopies = addTable(&t, "tally_copies", func(c poll.Tally) RecordKeys { return RecordKeys{ID: c.Poll} })
	t.TallyHeads = newTable(t.TallyCopies.Name(), func(c TallyCopy) RecordKeys { return RecordKeys{ID: c.Poll} }, records)
	// A piece belongs to its poll as other records do to a user, and is found by that key.
	t.TallyPieces = newTable(t.TallyCopies.Name(), func(p TallyPiece) RecordKeys { return RecordKeys{ID: p.ID, User: p.Poll} }, records)
	t.PollInvites = addTable(&t, "poll_invites", func(i poll.Invites) RecordKeys { return RecordKeys{ID: i.ID} })
	t.PollRuns = addTable(&t, "poll_runs", func(r poll.Run) RecordKeys { return RecordKeys{ID: r.Poll.TallyID(), User: r.Poll.ID} })
	t.Jobs = addTable(&t, "jobs", Job.keys)
	t.Audit = addTable(&t, "audit", AuditEntry.keys)
	t.addWebhookTables()
	t.Certificates = addTable(&t, "certificates", func(c certificate.Certificate) RecordKeys { return RecordKeys{ID: c.Host, ExpiresAt: c.DueAt} })
	// An edge has the right to read "format", where MongoDB also keeps the catalog's version.
	t.Restores = newTable("format", func(UnfinishedRestore) RecordKeys { return RecordKeys{ID: RestoreID} }, records)
	return t
}

func addTable[T any](t *Tables, name string, keys func(T) RecordKeys) Table[T] {
	t.Names = append(t.Names, name)
	return newTable(name, keys, t.Records)
}
