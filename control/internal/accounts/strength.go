package accounts

import (
	"strings"
	"unicode"

	"github.com/trustelem/zxcvbn"

	"waypost/shared/fault"
)

const (
	// minScore stands for a hundred million guesses, on zxcvbn's scale from 0 to 4.
	minScore = 3
	// ratedLength bounds the estimate, whose time grows much faster than the password.
	ratedLength = 48
)

// CheckStrength refuses a password that is easy to guess for someone who knows the account's address and this server.
// The pages call it. The API does not, since its released routes take any password of the right length.
func (s *Service) CheckStrength(field, password, email string) error {
	runes := []rune(password)
	if len(runes) < MinPassword {
		return nil // it is refused for its length
	}
	known := strings.FieldsFunc(email+" waypost "+s.BaseURL.Hostname(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if zxcvbn.PasswordStrength(string(runes[:min(len(runes), ratedLength)]), append(known, email, s.BaseURL.Hostname())).Score < minScore {
		return fault.Invalid(field, "This password is easy to guess. Try three or four unrelated words, and leave out names and dates.")
	}
	return nil
}
