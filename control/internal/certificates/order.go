package certificates

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/crypto/acme"

	"waypost/shared/certificate"
)

const requestTimeout = 10 * time.Second

// order gets a certificate with a new key. Its error is written for an administrator.
func (s *Service) order(ctx context.Context, host string) (certificate.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return certificate.Certificate{}, err
	}
	chain, err := s.issue(ctx, host, private)
	if err != nil {
		return certificate.Certificate{}, explain(err, host)
	}
	issued, err := certificate.Seal(host, chain, private, s.Secret)
	if err == nil && !issued.ExpiresAt.After(s.Now()) {
		err = fmt.Errorf("the new certificate expired at %v, so check this server's clock", issued.ExpiresAt)
	}
	if err != nil {
		return issued, rejection{err}
	}
	return issued, nil
}

func (s *Service) issue(ctx context.Context, host string, private *ecdsa.PrivateKey) (chain [][]byte, err error) {
	client, err := s.register(ctx)
	if err != nil {
		return nil, err
	}
	order, err := client.AuthorizeOrder(ctx, acme.DomainIDs(host))
	if err != nil {
		return nil, err
	}
	for _, url := range order.AuthzURLs {
		if err := validate(ctx, client, url); err != nil {
			return nil, err
		}
	}
	if order, err = client.WaitOrder(ctx, order.URI); err != nil {
		return nil, err
	}
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{DNSNames: []string{host}}, private)
	if err != nil {
		return nil, err
	}
	chain, _, err = client.CreateCertFromOrder(ctx, order, request, true)
	return chain, err
}

// register finds the installation's account, or creates it.
func (s *Service) register(ctx context.Context) (*acme.Client, error) {
	key, err := certificate.AccountKey(s.Secret)
	if err != nil {
		return nil, err
	}
	client := &acme.Client{Key: key, DirectoryURL: s.ACMEURL, UserAgent: "waypost", HTTPClient: &http.Client{Timeout: requestTimeout}, RetryBackoff: retryDelay}
	var account acme.Account
	if s.ACMEEmail != "" {
		account.Contact = []string{"mailto:" + s.ACMEEmail}
	}
	if _, err = client.Register(ctx, &account, acme.AcceptTOS); !errors.Is(err, acme.ErrAccountAlreadyExists) {
		return client, err
	}
	if s.ACMEEmail == "" {
		return client, nil
	}
	_, err = client.UpdateReg(ctx, &account)
	return client, err
}

// retryDelay repeats a request a few times, as a stale nonce needs. Longer waits are for postpone, which all controls obey.
func retryDelay(attempt int, _ *http.Request, response *http.Response) time.Duration {
	if attempt > 4 || response.Header.Get("Retry-After") != "" {
		return 0
	}
	return time.Duration(attempt) * 100 * time.Millisecond
}

// validate has the authority fetch its HTTP challenge, which every edge can answer at any time.
func validate(ctx context.Context, client *acme.Client, url string) error {
	authorization, err := client.GetAuthorization(ctx, url)
	if err != nil || authorization.Status == acme.StatusValid {
		return err
	}
	i := slices.IndexFunc(authorization.Challenges, func(c *acme.Challenge) bool { return c.Type == "http-01" })
	if i < 0 {
		return errors.New("it offers no http-01 challenge")
	}
	if challenge := authorization.Challenges[i]; challenge.Status == acme.StatusPending { // else an earlier attempt began it
		if _, err := client.Accept(ctx, challenge); err != nil {
			return err
		}
	}
	_, err = client.WaitAuthorization(ctx, url)
	return err
}

func explain(err error, host string) error {
	switch {
	case errors.As(err, new(*acme.AuthorizationError)):
		return rejection{fmt.Errorf("the certificate authority could not validate %s, whose DNS must point here, with port 80 open: %w", host, err)}
	case errors.As(err, new(*acme.OrderError)):
		return rejection{fmt.Errorf("the certificate authority rejected the order: %w", err)}
	case errors.As(err, new(*acme.Error)):
		return fmt.Errorf("the certificate authority refused: %w", err)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the certificate authority did not answer in time: %w", err)
	}
	return fmt.Errorf("cannot use the certificate authority of --acme-url: %w", err)
}
