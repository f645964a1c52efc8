package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	gomail "github.com/wneessen/go-mail"

	"waypost/control/internal/config"
)

// deliver hands one message to the mail server, within the server's timeout.
func (s *Service) deliver(ctx context.Context, m Message, id string, at time.Time) error {
	msg, err := s.compose(m, id, at)
	if err != nil {
		return fmt.Errorf("composing the mail: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, s.SMTP.Timeout)
	defer cancel()
	client, err := gomail.NewClient(s.SMTP.Host(), append(security(s.SMTP), gomail.WithHELO(s.BaseURL.Hostname()), gomail.WithDialContextFunc(dialer(ctx, s.SMTP)))...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, msg)
	}
	switch {
	case err == nil, msg.IsDelivered(): // a failure to hang up is no reason to send it again
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the mail server at %s did not answer within %v", s.SMTP.Addr, s.SMTP.Timeout)
	}
	return fmt.Errorf("the mail server at %s: %w", s.SMTP.Addr, err)
}

func (s *Service) compose(m Message, id string, at time.Time) (*gomail.Msg, error) {
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	msg.Subject(m.Subject)
	msg.SetMessageIDWithValue(id + "@" + s.BaseURL.Hostname())
	msg.SetDateWithValue(at)
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetBodyString(gomail.TypeTextPlain, m.text())
	return msg, errors.Join(msg.From(s.SMTP.From), msg.To(m.To), msg.AddAlternativeHTMLTemplate(layout, m))
}

// dialer closes its connection when delivery ends, which the library does not do after a failed greeting or login.
func dialer(delivery context.Context, server *config.SMTP) gomail.DialContextFunc {
	dial := new(net.Dialer).DialContext
	if server.Security == config.ImplicitTLS {
		dial = new(tls.Dialer).DialContext
	}
	return func(ctx context.Context, network, _ string) (net.Conn, error) {
		conn, err := dial(ctx, network, server.Addr)
		if err == nil {
			context.AfterFunc(delivery, func() { _ = conn.Close() }) // it may be closed already
		}
		return conn, err
	}
}

func security(server *config.SMTP) []gomail.Option {
	policy, login := gomail.NoTLS, gomail.SMTPAuthPlainNoEnc // the dialer has encrypted the connection, or it is on loopback
	if server.Security == config.StartTLS {
		policy, login = gomail.TLSMandatory, gomail.SMTPAuthAutoDiscover
	}
	if server.User == "" {
		return []gomail.Option{gomail.WithTLSPolicy(policy)}
	}
	return []gomail.Option{gomail.WithTLSPolicy(policy), gomail.WithSMTPAuth(login), gomail.WithUsername(server.User), gomail.WithPassword(server.Password)}
}

func rejectsRecipient(err error) bool {
	refusal, ok := errors.AsType[*gomail.SendError](err)
	return ok && refusal.Reason == gomail.ErrSMTPRcptTo && refusal.ErrorCode() >= 500
}
