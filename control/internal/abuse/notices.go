package abuse

import (
	"context"
	"time"

	"waypost/control/internal/mail"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// notice is the payload of the job that tells the administrators of a report.
type notice struct {
	Report string `json:"report"`
}

// scheduleNotice comes before the report is stored. Anyone can report, so the notices are limited; the queue has every report.
func (s *Service) scheduleNotice(ctx context.Context, report link.Report) error {
	if !s.mail.Enabled() {
		return nil
	}
	if err := s.access.Limit(ctx, "report-mail", "all", store.Rate{Count: 20, Per: time.Hour}); fault.Is(err, fault.RateLimited) {
		return nil
	} else if err != nil {
		return err
	}
	return s.notices.Add(ctx, notice{report.ID}, store.WriteDeadline)
}

func (s *Service) notifyAdmins(ctx context.Context, job notice) error {
	report, err := s.stores.Reports.Get(ctx, job.Report)
	if err != nil {
		return record.IgnoreNotFound(err)
	}
	m := mail.Message{
		Subject: "An abuse report at " + s.BaseURL.Host, Action: "Review the reports", URL: s.BaseURL.JoinPath("app", "admin").String(),
		Paragraphs: []string{"A visitor reported " + report.ShortURL(s.BaseURL) + " and wrote:", report.Reason},
		Note:       "You get this mail as an administrator. The visitor's words are not checked: do not follow a link in them.",
	}
	_, err = s.access.AnyAdmin(ctx, func(admin account.User) (bool, error) {
		m.To = admin.Email
		return false, s.mail.Queue(ctx, m)
	})
	return err
}
