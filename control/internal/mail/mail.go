// Package mail queues messages as durable jobs, and sends them over SMTP.
package mail

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	sendJob = "send_mail"
	// rejectedFor is how long a recipient that the server rejects is tried again, in case the server is set up wrongly.
	rejectedFor = 6 * time.Hour
	// maxListed is how many of the waiting messages Status reads.
	maxListed = 100
)

// Service sends mail. Without --smtp-url it sends nothing.
type Service struct {
	*config.Settings
	jobs  store.Table[store.Job]
	box   secret.Box
	sends jobs.Kind[queued]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue) *Service {
	s := &Service{Settings: settings, jobs: all.Jobs, box: settings.Secret.Box("mail")}
	s.sends = jobs.Register(queue, sendJob, s.send)
	return s
}

// queued is the payload of a job. The message is encrypted, since its link is a token that the catalog otherwise holds only hashed.
type queued struct {
	// ID and At stay the same through retries, so that a mail program can tell a message that arrived twice.
	ID     string    `json:"id"`
	At     time.Time `json:"at"`
	Sealed []byte    `json:"sealed"`
}

// Enabled reports whether mail is set up.
func (s *Service) Enabled() bool { return s.SMTP != nil }

// Need refuses a request that is of no use without mail.
func (s *Service) Need() error {
	if s.Enabled() {
		return nil
	}
	return fault.New(fault.Conflict, "This server sends no mail. An administrator can set that up with --smtp-url and --mail-from.")
}

// Queue stores a message to be sent. It does nothing if mail is not set up.
func (s *Service) Queue(ctx context.Context, m Message) error {
	if !s.Enabled() {
		return nil
	}
	plain, err := json.Marshal(m)
	if err != nil {
		return fmt.Errorf("encoding a mail: %w", err)
	}
	return s.sends.Add(ctx, queued{ID: secret.NewID(), At: s.Now(), Sealed: s.box.Seal(plain)}, 0)
}

// Notify queues a message about something that is done, and that its failure must not make look undone.
func (s *Service) Notify(ctx context.Context, m Message) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	if err := s.Queue(ctx, m); err != nil {
		s.Log.Error("a mail could not be queued", "subject", m.Subject, "error", err)
	}
}

func (s *Service) send(ctx context.Context, job queued) error {
	if err := s.Need(); err != nil {
		return err
	}
	plain, err := s.box.Open(job.Sealed)
	if err != nil {
		return fmt.Errorf("the mail was queued under another --secret: %w", err)
	}
	var m Message
	if err := json.Unmarshal(plain, &m); err != nil {
		return fmt.Errorf("reading a queued mail: %w", err)
	}
	err = s.deliver(ctx, m, job.ID, job.At)
	if rejectsRecipient(err) && s.Now().Sub(job.At) > rejectedFor {
		s.Log.Warn("a mail is dropped, since the mail server rejects its recipient", "error", err)
		return nil
	}
	return err
}

// SendTest sends a message at once, to the administrator unless to is given, and returns why that failed.
func (s *Service) SendTest(ctx context.Context, actor access.Actor, to string) (err error) {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	if err := s.Need(); err != nil {
		return err
	}
	if to == "" {
		to = actor.User.Email
	} else if to, err = input.Email(to); err != nil {
		return err
	}
	m := Message{To: to, Subject: "A test mail from Waypost", Paragraphs: []string{"An administrator of " + s.BaseURL.Host + " sent this to test the server's mail. It works."}}
	if err := s.deliver(ctx, m, secret.NewID(), s.Now()); err != nil {
		refusal := fault.Away(err)
		refusal.Message = fmt.Sprintf("The mail was not sent: %.500s.", err)
		return refusal
	}
	return nil
}

// Status is what an administrator sees of mail.
type Status struct {
	// Server is the host and port, and is empty if mail is not set up.
	Server, From string
	// Waiting counts the messages that are not sent yet, up to 100. LastError is why the newest failed one did.
	Waiting   int
	LastError string
}

// Status says whether mail is set up, and whether it is getting through.
func (s *Service) Status(ctx context.Context, actor access.Actor) (Status, error) {
	if err := actor.NeedAdmin(); err != nil || !s.Enabled() {
		return Status{}, err
	}
	waiting, err := s.jobs.Find(ctx, store.JobsOfKind(sendJob), "", maxListed)
	status := Status{Server: s.SMTP.Addr, From: s.SMTP.From, Waiting: len(waiting)}
	for _, job := range waiting {
		if job.LastError != "" {
			status.LastError = job.LastError
		}
	}
	return status, err
}
