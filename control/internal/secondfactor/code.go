package secondfactor

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pquerna/otp/hotp"

	"waypost/control/internal/access"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
)

const (
	stepSeconds   = 30
	recoveryCodes = 10
	// recoveryLength gives 80 bits, which is enough for a hash that is neither slow nor keyed.
	recoveryLength = 16
)

// Kind is what a code came from.
type Kind string

// The kinds of code.
const (
	Authenticator Kind = "authenticator"
	RecoveryCode  Kind = "recovery_code"
)

// Check spends the code that came with the actor's request to log in as the user. It returns "" for a user without a second factor.
func (s *Service) Check(ctx context.Context, actor access.Actor, user account.User) (Kind, error) {
	switch {
	case user.SecondFactor == nil:
		return "", nil
	case normalize(actor.Code) == "":
		return "", fault.New(fault.SecondFactorRequired, "Give the code from your authenticator app, or a recovery code.").On("code")
	}
	kind, err := s.spend(ctx, actor.AsUser(user), user.ID, actor.Code, func(*account.User) {})
	if fault.Is(err, fault.InvalidRequest) {
		err = fault.New(fault.Unauthorized, "%s", fault.From(err).Message).On("code")
	}
	return kind, err
}

// spend checks a code, marks it as used and applies a change, all in one write. So of concurrent uses only one succeeds.
func (s *Service) spend(ctx context.Context, actor access.Actor, userID, typed string, apply func(*account.User)) (Kind, error) {
	code := normalize(typed)
	try := func(use func(*account.SecondFactor, string) error) (bool, error) {
		_, err := s.users.Update(ctx, actor, userID, func(u *account.User) error {
			if u.SecondFactor == nil {
				return noSecondFactor()
			}
			if err := use(u.SecondFactor, code); err != nil {
				return err
			}
			apply(u)
			return nil
		})
		if errors.Is(err, errWrong) {
			return false, nil
		}
		return err == nil, record.OrNotFound(err, "user")
	}
	if len(code) == recoveryLength {
		right, err := s.access.LimitRecoveryCodes(ctx, actor, userID, func() (bool, error) { return try(useRecoveryCode) })
		if err == nil && !right {
			err = fault.Invalid("code", "This recovery code is wrong, or has been used.")
		}
		return RecoveryCode, err
	}
	right, err := s.access.LimitCodes(ctx, userID, func() (bool, error) { return try(s.useAppCode) })
	if err == nil && !right {
		err = fault.Invalid("code", "This code is wrong. Type the one that your app shows now, or a recovery code.")
	}
	return Authenticator, err
}

var errWrong = errors.New("wrong code")

func (s *Service) useAppCode(factor *account.SecondFactor, code string) error {
	key, err := s.box().Open(factor.SealedKey)
	if err != nil {
		return fault.Invalid("code", "Your app's codes cannot be checked, because the server's secret has changed. Use a recovery code, or ask an administrator to reset your second factor.")
	}
	step, ok := stepOf(string(key), code, s.Now())
	switch {
	case !ok:
		return errWrong
	case step <= factor.LastStep:
		return fault.Invalid("code", "This code has been used. Wait for your app to show the next one.")
	}
	factor.LastStep = step
	return nil
}

// stepOf returns the time step that a code belongs to. The steps before and after now count too, for slow typing and clocks that differ.
func stepOf(key, code string, now time.Time) (step int64, ok bool) {
	current := now.Unix() / stepSeconds
	for step := current + 1; step >= current-1; step-- {
		if hotp.Validate(code, uint64(step), key) {
			return step, true
		}
	}
	return 0, false
}

func useRecoveryCode(factor *account.SecondFactor, code string) error {
	i := slices.IndexFunc(factor.RecoveryHashes, func(hash string) bool { return secret.Matches(code, hash) })
	if i < 0 {
		return errWrong
	}
	factor.RecoveryHashes = slices.Delete(factor.RecoveryHashes, i, i+1)
	return nil
}

func newRecoveryCodes() (codes, hashes []string) {
	for range recoveryCodes {
		code := strings.ToLower(rand.Text()[:recoveryLength])
		codes, hashes = append(codes, code[:4]+"-"+code[4:8]+"-"+code[8:12]+"-"+code[12:]), append(hashes, secret.Hash(code))
	}
	return codes, hashes
}

// normalize drops the spaces and hyphens with which codes are shown.
func normalize(typed string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", " ")), ""))
}
