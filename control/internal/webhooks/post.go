package webhooks

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"waypost/shared/store"
)

const (
	attemptTimeout = 10 * time.Second
	// maxAnswer bounds the headers of an answer, and what is read of its body so that the connection can be used again.
	maxAnswer = 32 << 10
)

// The failures that are not the network's or the receiver's.
const (
	notPublic   = "The address is not public. An administrator can allow its network with --webhook-networks."
	tooOld      = "The event waited for three days, and was dropped."
	otherSecret = "The signing secret cannot be read, because the server's --secret has changed. Delete this webhook and add it again."
)

func (s *Service) guard() *ssrf.Guardian {
	return ssrf.New(ssrf.WithAnyPort(), ssrf.WithAllowedV4Prefixes(s.WebhookNetworks...), ssrf.WithAllowedV6Prefixes(s.WebhookNetworks...))
}

// checkAddress sees each address just before it is dialled, so a name cannot resolve to another one after its check.
func (s *Service) checkAddress(network, address string, conn syscall.RawConn) error {
	return s.guard().Safe(network, address, conn)
}

// newClient returns a client that uses no proxy and follows no redirect.
func newClient(check func(network, address string, conn syscall.RawConn) error) *http.Client {
	return &http.Client{
		Timeout:       attemptTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: attemptTimeout, Control: check}).DialContext,
			TLSHandshakeTimeout: attemptTimeout, MaxResponseHeaderBytes: maxAnswer, DisableCompression: true,
			MaxIdleConns: receiversAtOnce, MaxIdleConnsPerHost: roundSize, IdleConnTimeout: 30 * time.Second,
		},
	}
}

// post sends a message once.
func (s *Service) post(ctx context.Context, hook store.Webhook, m store.WebhookMessage) store.WebhookAttempt {
	attempt := store.WebhookAttempt{Message: m.ID, Type: m.Type, Number: m.Attempts + 1, At: s.Now()}
	began := time.Now()
	signature, err := s.sign(hook, m, began)
	if err != nil {
		attempt.Failure = otherSecret
		return attempt
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, strings.NewReader(m.Body))
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("User-Agent", "Waypost-Webhooks")
		request.Header.Set(standardwebhooks.HeaderWebhookID, m.ID)
		request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(began.Unix(), 10))
		request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
		attempt.Status, err = s.exchange(request)
	}
	attempt.Millis, attempt.Failure = time.Since(began).Milliseconds(), failureOf(attempt.Status, err)
	return attempt
}

func (s *Service) sign(hook store.Webhook, m store.WebhookMessage, at time.Time) (string, error) {
	key, err := s.Secret.Box(secretPurpose).Open(hook.SealedSecret)
	if err != nil {
		return "", err
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	if err != nil {
		return "", err
	}
	return signer.Sign(m.ID, at, []byte(m.Body))
}

func (s *Service) exchange(request *http.Request) (status int, _ error) {
	response, err := s.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // only the status counts
	return response.StatusCode, nil
}

// failureOf names the cause of a failure, or returns "". It quotes no error, which can hold the URL, an inner address or the answer.
func failureOf(status int, err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	switch {
	case err == nil && status/100 == 2:
		return ""
	case err == nil && status/100 == 3:
		return fmt.Sprintf("The receiver answered %d, and redirects are not followed.", status)
	case err == nil:
		return strings.TrimSpace(fmt.Sprintf("The receiver answered %d %s", status, http.StatusText(status))) + "."
	case errors.Is(err, ssrf.ErrProhibitedIP):
		return notPublic
	case unresolved:
		return "The host's name could not be resolved."
	case isUntrusted:
		return fmt.Sprintf("The receiver's certificate was refused: %.200s.", untrusted.Err)
	case isNetwork && network.Timeout():
		return "The receiver timed out: it did not answer within 10 seconds."
	case errors.Is(err, syscall.ECONNREFUSED):
		return "The connection was refused."
	case isOperation && operation.Op == "dial":
		return "The host could not be reached."
	case errors.Is(err, http.ErrSchemeMismatch), isOperation && operation.Op == "remote error":
		return "The TLS handshake failed."
	case isOperation, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "The receiver closed the connection without an answer."
	}
	return "The receiver's answer was not HTTP, or its headers were too long."
}
