// Package certificates orders and renews the TLS certificates of the base URL and the custom domains.
// An edge asks for a host's first one. Each is a record in the catalog, which one control at a time holds while it orders.
package certificates

import (
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/record"
	"waypost/shared/certificate"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	orderTimeout = time.Minute
	// lease is how long after the start of an order another control may take it over.
	lease = orderTimeout + store.WriteDeadline + 5*time.Second
)

var errTaken = errors.New("another control has the order")

// Service manages the certificates.
type Service struct {
	*config.Settings
	table   store.Table[certificate.Certificate]
	notices store.Cache
	domains *domains.Service
}

// New returns the service of one installation. It orders nothing until it is Run.
func New(settings *config.Settings, stores store.Stores, domains *domains.Service) *Service {
	return &Service{Settings: settings, table: stores.Certificates, notices: stores.Cache, domains: domains}
}

// Status is what an administrator sees of a certificate.
type Status struct {
	Host                   string
	ExpiresAt, NextOrderAt time.Time
	Ordering               bool
	LastError              string
}

// List lists the hosts that have a certificate or wait for one.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]Status, error) {
	if err := actor.NeedAdmin(); err != nil {
		return nil, err
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := s.table.All(ctx, store.Where{})
	var list []Status
	for _, c := range slices.DeleteFunc(stored, func(c certificate.Certificate) bool { return hosts.Former[c.Host] }) {
		list = append(list, Status{c.Host, c.ExpiresAt, c.DueAt, c.Attempt != "", c.LastError})
	}
	return list, err
}

// request makes a first order due, if the host is one of this service's.
func (s *Service) request(ctx context.Context, host string) error {
	if host != domains.NormalizeHost(host) {
		return nil
	}
	err := s.domains.Check(ctx, host)
	if err == nil {
		err = s.table.Insert(ctx, certificate.Certificate{Host: host, DueAt: s.Now()})
	}
	if fault.Is(err, fault.NotFound) || errors.Is(err, store.ErrExists) {
		return nil
	}
	return err
}

func (s *Service) settingsHash() string {
	return hex.EncodeToString(s.Secret.Derive("acme order at " + s.ACMEURL)[:8])
}

// reorderOutdated makes due what was ordered from another authority, or encrypted with another secret.
func (s *Service) reorderOutdated(ctx context.Context) error {
	stored, err := s.table.All(ctx, store.Where{})
	if err != nil {
		return err
	}
	outdated := func(c certificate.Certificate) bool { return c.OrderedWith != s.settingsHash() }
	for _, c := range stored {
		if !outdated(c) {
			continue
		}
		_, err := s.table.Update(ctx, c.Host, func(c *certificate.Certificate) error {
			if outdated(*c) {
				c.DueAt, c.FailingSince, c.Rejections = s.Now(), time.Time{}, 0
			}
			return nil
		})
		if err := record.IgnoreNotFound(err); err != nil {
			return err
		}
	}
	return nil
}

// renew orders a certificate that is due, unless another control does. Its error is the catalog's: that of the order is stored.
func (s *Service) renew(ctx context.Context, host string) error {
	held, err := s.table.Update(ctx, host, func(c *certificate.Certificate) error {
		if c.DueAt.After(s.Now()) {
			return errTaken
		}
		c.Attempt, c.DueAt, c.OrderedWith = secret.NewID(), s.Now().Add(lease), s.settingsHash()
		return nil
	})
	if err != nil {
		return err
	}
	switch err := s.domains.Check(ctx, host); {
	case fault.Is(err, fault.NotFound) || abandoned(held, s.Now()):
		return s.table.Delete(ctx, host)
	case err != nil:
		return err
	}
	issued, failure := s.order(ctx, host)
	stopping := ctx.Err() != nil
	if failure == nil {
		s.Log.Info("got a certificate", "host", host, "expires", issued.ExpiresAt)
	} else if !stopping {
		s.Log.Warn("cannot get a certificate, and will try again", "host", host, "error", failure)
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	_, err = s.table.Update(ctx, host, func(c *certificate.Certificate) error {
		switch {
		case c.Attempt != held.Attempt:
			return errTaken
		case failure == nil:
			*c = issued
			c.DueAt, c.OrderedWith = renewalTime(issued, s.Now()), held.OrderedWith
		case stopping:
			c.DueAt = s.Now()
		default:
			postpone(c, failure, s.Now())
		}
		c.Attempt = ""
		return nil
	})
	return err
}
