package certificates

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"golang.org/x/crypto/acme"

	"waypost/shared/certificate"
)

func TestAHostThatFailsValidationStaysWithinFiveAttemptsAnHourAndIsAbandonedAfterADay(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	c, firstHour := certificate.Certificate{DueAt: began}, 0
	for !abandoned(c, c.DueAt) {
		if c.DueAt.Sub(began) < time.Hour {
			firstHour++
		}
		postpone(&c, explain(&acme.AuthorizationError{}, "go.example"), c.DueAt)
	}
	if took := c.DueAt.Sub(began); firstHour != 5 || took < 24*time.Hour || took > 25*time.Hour {
		t.Errorf("%d attempts in the first hour, and abandoned after %v", firstHour, took)
	}
	if c.ExpiresAt = c.DueAt.Add(time.Hour); abandoned(c, c.DueAt) {
		t.Error("a certificate that is still valid was abandoned")
	}
}

func TestTheWaitAfterAFailureOfTheAuthority(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	limited := func(seconds string) error {
		return &acme.Error{ProblemType: "urn:ietf:params:acme:error:rateLimited", Header: http.Header{"Retry-After": {seconds}}}
	}
	for name, row := range map[string]struct {
		failure       error
		failing, want time.Duration
	}{
		"at first":            {errors.New("connection refused"), 0, time.Second},
		"after some minutes":  {errors.New("connection refused"), 8 * time.Minute, 2 * time.Minute},
		"after days":          {errors.New("connection refused"), 72 * time.Hour, 15 * time.Minute},
		"as a limit asks":     {limited("7200"), 0, 2 * time.Hour},
		"never more than day": {limited("31536000"), 0, 24 * time.Hour},
	} {
		c := certificate.Certificate{FailingSince: now.Add(-row.failing)}
		if postpone(&c, explain(row.failure, "go.example"), now); c.DueAt.Sub(now) != row.want {
			t.Errorf("%s: got %v, want %v", name, c.DueAt.Sub(now), row.want)
		}
	}
}
