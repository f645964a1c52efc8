// Package fault holds the errors that Waypost shows to people and programs,
// and maps each to its HTTP status once.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"waypost/shared/i18n"
)

// Code names a kind of error. Programs match on it, so a code never changes.
type Code string

// The codes of the API.
const (
	InvalidRequest   Code = "invalid_request"
	InvalidURL       Code = "invalid_url"
	InvalidOption    Code = "invalid_option"
	DuplicateOption  Code = "duplicate_option"
	Unauthorized     Code = "unauthorized"
	Forbidden        Code = "forbidden"
	InvalidInvite    Code = "invalid_invite"
	ResultsHidden    Code = "results_hidden"
	NotFound         Code = "not_found"
	PollNotFound     Code = "poll_not_found"
	WrongMethod      Code = "method_not_allowed"
	Timeout          Code = "request_timeout"
	AliasTaken       Code = "alias_taken"
	Conflict         Code = "conflict"
	PollClosed       Code = "poll_closed"
	AlreadyVoted     Code = "already_voted"
	Gone             Code = "gone"
	ChangedMeanwhile Code = "changed_meanwhile"
	TooLarge         Code = "too_large"
	RateLimited      Code = "rate_limited"
	Internal         Code = "internal_error"
	Unavailable      Code = "unavailable"

	// SecondFactorRequired asks for a code, and SecondFactorNotSetUp refuses a login that has to set up an authenticator first.
	SecondFactorRequired Code = "second_factor_required"
	SecondFactorNotSetUp Code = "second_factor_not_set_up"
)

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case InvalidRequest, InvalidURL, InvalidOption, DuplicateOption:
		return http.StatusBadRequest
	case Unauthorized, SecondFactorRequired:
		return http.StatusUnauthorized
	case Forbidden, InvalidInvite, ResultsHidden, SecondFactorNotSetUp:
		return http.StatusForbidden
	case NotFound, PollNotFound:
		return http.StatusNotFound
	case WrongMethod:
		return http.StatusMethodNotAllowed
	case Timeout:
		return http.StatusRequestTimeout
	case AliasTaken, Conflict, PollClosed, AlreadyVoted:
		return http.StatusConflict
	case Gone:
		return http.StatusGone
	case ChangedMeanwhile:
		return http.StatusPreconditionFailed
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case RateLimited:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// Error is an error that is safe to show. Its JSON form is the API's error body.
type Error struct {
	Code    Code   `json:"error"`
	Message string `json:"message"`
	Field   string `json:"field,omitempty"`

	// PageMessage replaces Message on pages, where Message speaks of the API.
	PageMessage string `json:"-"`
	// Text is what the pages of visitors and voters say, in their language. See In.
	Text i18n.Message `json:"-"`
	// RetryAfter is how long the client should wait, for RateLimited and Unavailable.
	RetryAfter time.Duration `json:"-"`
	// Cause is for the log alone.
	Cause error `json:"-"`
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return string(e.Code) + ": " + e.Cause.Error()
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// On returns the error with field named as the one at fault.
func (e *Error) On(field string) *Error {
	named := *e
	named.Field = field
	return &named
}

// OnPages returns the error with a different message for HTML pages.
func (e *Error) OnPages(format string, args ...any) *Error {
	worded := *e
	worded.PageMessage = fmt.Sprintf(format, args...)
	return &worded
}

// WithText returns the error with a translated message for the pages of visitors and voters.
func (e *Error) WithText(text i18n.Message) *Error {
	worded := *e
	worded.Text = text
	return &worded
}

// RetryIn returns the error with the time that the client should wait.
func (e *Error) RetryIn(wait time.Duration) *Error {
	delayed := *e
	delayed.RetryAfter = wait
	return &delayed
}

// In returns what a page in that language says of the error. One without a Text is in English.
func (e *Error) In(l i18n.Language) string {
	if e.Text.IsZero() || l == i18n.English && e.PageMessage != "" {
		return cmp.Or(e.PageMessage, e.Message)
	}
	return e.Text.In(l)
}

// RetrySeconds is the value of the Retry-After header, or 0 when there is none.
func (e *Error) RetrySeconds() int {
	return int((e.RetryAfter + time.Second - 1) / time.Second)
}

// New returns an error whose message is a sentence that says what to change.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Translated returns an error that visitors or voters may see. The API has its text in English.
func Translated(code Code, text i18n.Message) *Error {
	return &Error{Code: code, Message: text.String(), Text: text}
}

// Invalid refuses the value of one field.
func Invalid(field, format string, args ...any) *Error {
	return New(InvalidRequest, format, args...).On(field)
}

// Limited refuses a request that came too soon after others.
func Limited(wait time.Duration) *Error {
	e := &Error{Code: RateLimited, RetryAfter: max(wait, time.Second)}
	seconds := e.RetrySeconds()
	e.Message = fmt.Sprintf("Too many requests. Try again in %v.", time.Duration(seconds)*time.Second)
	e.PageMessage = e.Message
	e.Text = i18n.N(seconds, "Too many requests. Try again in %d second.", "Too many requests. Try again in %d seconds.")
	if minutes := (seconds + 59) / 60; minutes > 1 {
		e.Text = i18n.N(minutes, "Too many requests. Try again in %d minute.", "Too many requests. Try again in %d minutes.")
	}
	return e
}

// Away returns an Unavailable error (503): a store or a service that the request needs did not answer, and a retry may succeed.
func Away(cause error) *Error {
	e := Translated(Unavailable, i18n.M("Waypost cannot do this right now. Try again in a moment."))
	e.RetryAfter, e.Cause = time.Second, cause
	return e
}

// From returns the Error inside err. Any other error becomes Internal, which hides its cause.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := Translated(Internal, i18n.M("Something went wrong on our side."))
	e.Cause = err
	return e
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}
