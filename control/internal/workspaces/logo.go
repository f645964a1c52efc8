package workspaces

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// MaxLogoBytes is the largest file that is taken as a logo.
const MaxLogoBytes = 2 << 20

const maxUploadWait = 15 * time.Second

// LogoTooLarge is the error for a file of more than MaxLogoBytes.
func LogoTooLarge() error {
	return fault.New(fault.TooLarge, "A logo's file holds at most %d MiB.", MaxLogoBytes>>20).On("file")
}

func (s *Service) loggedLogos() audit.Table[account.Logo] {
	return audit.Logged(s.audit, s.stores.Logos, func(l account.Logo) audit.Snapshot {
		sum := sha256.Sum256(l.PNG)
		return audit.Snapshot{Type: "logo", ID: l.Workspace, Name: "for QR codes", Workspace: l.Workspace, Fields: []audit.Field{
			audit.Value("width", l.Width), audit.Value("height", l.Height), audit.Value("checksum", fmt.Sprintf("%x", sum[:6])),
		}}
	})
}

// Logo returns the logo of the actor's workspace.
func (s *Service) Logo(ctx context.Context, actor access.Actor) (account.Logo, error) {
	if err := actor.Need(account.Viewer); err != nil {
		return account.Logo{}, err
	}
	logo, err := s.stores.Logos.Get(ctx, actor.Workspace)
	return logo, record.OrNotFound(err, "logo")
}

// SetLogo makes a PNG or JPEG file the logo of the actor's workspace. An error in reading the file is returned as it is.
func (s *Service) SetLogo(ctx context.Context, actor access.Actor, file io.Reader) (logo account.Logo, _ error) {
	if err := actor.Need(account.Editor); err != nil {
		return logo, err
	}
	content, err := io.ReadAll(io.LimitReader(file, MaxLogoBytes+1))
	if err != nil {
		return logo, err
	}
	if len(content) > MaxLogoBytes {
		return logo, LogoTooLarge()
	}
	err = s.uploads.Run(ctx, actor.Workspace, func() (err error) {
		logo, err = encodeLogo(content)
		return err
	})
	if err != nil {
		return logo, err
	}
	logo.Workspace, logo.UpdatedAt = actor.Workspace, s.Now()
	return logo, record.RetryStale(ctx, func() error {
		_, err := s.loggedLogos().Update(ctx, actor, logo.Workspace, func(stored *account.Logo) error { *stored = logo; return nil })
		if errors.Is(err, store.ErrNotFound) {
			err = s.loggedLogos().Insert(ctx, actor, logo)
		}
		if errors.Is(err, store.ErrExists) {
			return store.ErrStale // another upload came between
		}
		return err
	})
}

// DeleteLogo removes the logo of the actor's workspace.
func (s *Service) DeleteLogo(ctx context.Context, actor access.Actor) error {
	if err := actor.Need(account.Editor); err != nil {
		return err
	}
	return record.OrNotFound(s.loggedLogos().Delete(ctx, actor, actor.Workspace), "logo")
}
