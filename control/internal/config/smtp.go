package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/url"
	"time"

	"waypost/shared/setting"
)

// Security is how the connection to a mail server is encrypted.
type Security int

// Plain is for a server on loopback alone.
const (
	StartTLS Security = iota
	ImplicitTLS
	Plain
)

// SMTP is the mail server, and the sender of every message.
type SMTP struct {
	Addr, User, Password, From string
	Security                   Security
	// Timeout bounds the delivery of one message.
	Timeout time.Duration
}

// Host is Addr without its port.
func (s *SMTP) Host() string {
	host, _, _ := net.SplitHostPort(s.Addr)
	return host
}

// ParseSMTP reads --smtp-url and --mail-from. It returns nil if both are empty. No error repeats the URL, which may hold a password.
func ParseSMTP(address, from string) (*SMTP, error) {
	switch {
	case address == "" && from == "":
		return nil, nil
	case address == "":
		return nil, errors.New("--smtp-url: missing; --mail-from needs a mail server")
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery+u.Fragment != "" {
		return nil, errors.New("--smtp-url: not of the form smtp://user:password@host:587 or smtps://…; percent-encode special characters in the user and the password")
	}
	if _, err := mail.ParseAddress(from); err != nil {
		return nil, fmt.Errorf(`--mail-from: %q is not a sender such as "Waypost <waypost@example.com>"`, from)
	}
	server, port := &SMTP{User: u.User.Username(), From: from, Timeout: 15 * time.Second}, "587"
	server.Password, _ = u.User.Password()
	if u.Scheme == "smtps" {
		server.Security, port = ImplicitTLS, "465"
	} else if setting.Loopback(u.Hostname()) {
		server.Security = Plain
	}
	server.Addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	return server, nil
}
