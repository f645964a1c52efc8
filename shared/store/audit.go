package store

import (
	"encoding/json"
	"time"
)

// AdminLog is the audit log of the administration. Every other log has the id of its workspace.
const AdminLog = "admin"

// AuditEntry is one change in one audit log. It names accounts by id alone, so that no address outlasts its account.
type AuditEntry struct {
	// ID sorts the newest entry first.
	ID      string        `json:"id"`
	Log     string        `json:"log"`
	At      time.Time     `json:"at"`
	Actor   AuditParty    `json:"actor"`
	Action  string        `json:"action"`
	Subject AuditParty    `json:"subject"`
	Changes []AuditChange `json:"changes,omitempty"`
	// Copy marks all but the first of the entries that one change left in several logs.
	Copy bool `json:"copy,omitempty"`
	// Unconfirmed stays set if the process or the catalog failed between this entry and the end of its change.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// AuditParty is who made a change, or what was changed.
type AuditParty struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Key is the name of the API key with which a user acted.
	Key string `json:"key,omitempty"`
}

// AuditChange is one field's values before and after. An empty value is left out, and a secret's value is only true.
type AuditChange struct {
	Field  string          `json:"field"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	Secret bool            `json:"secret,omitempty"`
	// User says that After is an account: its id as stored, and its address as read, while it exists.
	User bool `json:"user,omitempty"`
}

// HistoryOf selects the audit entries about one subject, from all logs.
func HistoryOf(subjectType, id string) Where { return Where{By: ByUser, Value: subjectType + ":" + id} }

// keys files an entry under its subject where other records have a user, and under its time where they have an expiry.
func (e AuditEntry) keys() RecordKeys {
	keys := RecordKeys{ID: e.ID, Workspace: e.Log, ExpiresAt: e.At}
	if !e.Copy {
		keys.User = HistoryOf(e.Subject.Type, e.Subject.ID).Value
	}
	return keys
}
