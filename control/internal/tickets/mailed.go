package tickets

import (
	"context"
	"encoding/hex"
	"fmt"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/mail"
	"waypost/shared/account"
	"waypost/shared/store"
)

// proofMark parts a token from the proof that it came by mail. Whoever made a ticket knows its token,
// so the token alone does not show that its holder reads the ticket's mailbox.
const proofMark = "-"

func (s *Service) proof(ticket account.Ticket) string {
	return hex.EncodeToString(s.Secret.Derive("mailed ticket " + ticket.Hash)[:10])
}

// Mail queues a message with a ticket's link to the ticket's address. If it cannot, the ticket is deleted.
func (s *Service) Mail(ctx context.Context, issued Issued, m mail.Message) (Issued, error) {
	if issued.Email == "" || !s.mail.Enabled() {
		return issued, nil
	}
	m.To, m.URL = issued.Email, issued.URL+proofMark+s.proof(issued.Ticket)
	m.Note = fmt.Sprintf("The link works once, until %s. %s", issued.ExpiresAt.UTC().Format("2 January 2006, 15:04 MST"), m.Note)
	if err := s.mail.Queue(ctx, m); err != nil {
		_ = s.stores.Tickets.Delete(ctx, issued.ID) // nobody has its token, and it expires by itself
		return Issued{}, err
	}
	issued.Mailed = true
	return issued, nil
}

// LimitMails counts a mail that the actor sends to an address of their choice.
func (s *Service) LimitMails(ctx context.Context, actor access.Actor, address string) error {
	if address == "" || actor.Admin() || !s.mail.Enabled() {
		return nil
	}
	return s.access.Limit(ctx, "mail", actor.ID(), store.Rate{Count: 50, Per: 24 * time.Hour})
}
