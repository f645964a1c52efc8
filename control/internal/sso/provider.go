package sso

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"waypost/shared/fault"
)

const maxAnswer = 1 << 20

// boundedTransport limits the provider's answers, which the libraries read whole.
type boundedTransport struct{}

func (boundedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

// provider is the OpenID provider as it describes itself now.
type provider struct {
	*oidc.Provider
	oauth oauth2.Config
}

func (s *Service) calling(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(oidc.ClientContext(ctx, s.client), s.OIDC.Timeout)
}

func (s *Service) discover(ctx context.Context) (provider, error) {
	found, err := oidc.NewProvider(ctx, s.OIDC.Issuer)
	var supports struct {
		Scopes      []string `json:"scopes_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err == nil {
		err = found.Claims(&supports)
	}
	if err != nil {
		return provider{}, s.explain(ctx, "reading its configuration", err)
	}
	oauth := oauth2.Config{
		ClientID: s.OIDC.ClientID, ClientSecret: string(s.OIDC.ClientSecret), Endpoint: found.Endpoint(),
		RedirectURL: s.BaseURL.JoinPath(CallbackPath).String(), Scopes: []string{oidc.ScopeOpenID, oidc.ScopeEmail},
	}
	// Some providers send groups only for this scope, and others refuse a scope that they do not know.
	if s.OIDC.AdminGroup != "" && slices.Contains(supports.Scopes, "groups") {
		oauth.Scopes = append(oauth.Scopes, "groups")
	}
	// Left to guess, the library would send a refused code a second time, and report only that refusal.
	oauth.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	if oauth.ClientSecret == "" || len(supports.AuthMethods) > 0 && !slices.Contains(supports.AuthMethods, "client_secret_basic") {
		oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return provider{found, oauth}, nil
}

// authorizationURL asks the provider first, so that an outage is our message and not the browser's.
func (s *Service) authorizationURL(ctx context.Context, f flow) (string, error) {
	ctx, cancel := s.calling(ctx)
	defer cancel()
	p, err := s.discover(ctx)
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(f.Nonce), oauth2.S256ChallengeOption(f.Verifier)}
	if f.Again {
		options = append(options, oauth2.SetAuthURLParam("max_age", "0"))
	}
	return p.oauth.AuthCodeURL(f.State, options...), nil
}

// identify redeems the provider's answer, and returns whom it is about.
func (s *Service) identify(ctx context.Context, f flow, answer url.Values) (person, error) {
	if code := answer.Get("error"); code != "" {
		return person{}, fault.New(fault.Forbidden, "The single sign-on provider refused the login: %s.", reason(code, answer.Get("error_description")))
	}
	ctx, cancel := s.calling(ctx)
	defer cancel()
	p, err := s.discover(ctx)
	if err != nil {
		return person{}, err
	}
	token, err := p.oauth.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(f.Verifier))
	if err != nil {
		return person{}, s.explain(ctx, "redeeming the code", err)
	}
	subject, c, err := s.verify(ctx, p, token, f.Nonce)
	if err != nil {
		return person{}, s.explain(ctx, "checking the ID token", err)
	}
	if p.UserInfoEndpoint() != "" && (c.Email == "" || s.OIDC.AdminGroup != "" && c.Groups == nil) {
		if err := completeClaims(ctx, p, token, subject, &c); err != nil {
			return person{}, s.explain(ctx, "reading the user's details", err)
		}
	}
	return c.person(s.OIDC, subject), nil
}

func (s *Service) verify(ctx context.Context, p provider, token *oauth2.Token, nonce string) (subject string, c claims, err error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := p.Verifier(&oidc.Config{ClientID: s.OIDC.ClientID}).Verify(ctx, raw)
	switch {
	case err != nil:
		return "", c, err
	case id.Nonce != nonce:
		return "", c, errors.New("it has another login's nonce")
	case id.Subject == "":
		return "", c, errors.New("it has no subject")
	}
	err = id.Claims(&c)
	return id.Subject, c, err
}

// completeClaims asks the UserInfo endpoint for what the ID token leaves out.
func completeClaims(ctx context.Context, p provider, token *oauth2.Token, subject string, c *claims) error {
	info, err := p.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return err
	}
	if info.Subject != subject {
		return errors.New("they are about another subject")
	}
	var more claims
	if err := info.Claims(&more); err != nil {
		return err
	}
	if c.Email == "" {
		c.Email, c.EmailVerified = more.Email, more.EmailVerified
	}
	if c.Groups == nil {
		c.Groups = more.Groups
	}
	return nil
}

// explain names the cause of a failed call for the user, and keeps the details for the log.
func (s *Service) explain(ctx context.Context, doing string, err error) error {
	shown := fault.Away(fmt.Errorf("single sign-on, %s: %w", doing, err))
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	mismatch, mismatched := errors.AsType[*oidc.IssuerMismatchError](err)
	network, unreachable := errors.AsType[net.Error](err)
	switch {
	case ctx.Err() != nil, unreachable && network.Timeout():
		shown.Message = fmt.Sprintf("The single sign-on provider did not answer within %v. Try again in a moment.", s.OIDC.Timeout)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		shown.Message = "This server does not trust the certificate of the single sign-on provider. Tell its administrator."
	case unreachable:
		shown.Message = "This server cannot connect to the single sign-on provider. Try again in a moment."
	case refused && refusal.ErrorCode == "invalid_grant":
		shown.Code, shown.RetryAfter = fault.Forbidden, 0
		shown.Message = "The single sign-on provider refused this login's code, which has expired or been used. Start again."
	case refused && refusal.ErrorCode != "":
		shown.Message = fmt.Sprintf("The single sign-on provider refused this server: %s. An administrator should check --oidc-client-id and --oidc-client-secret.",
			reason(refusal.ErrorCode, refusal.ErrorDescription))
	case mismatched:
		shown.Message = fmt.Sprintf("The single sign-on provider calls itself %.200q. An administrator has to set --oidc-issuer to exactly that.", mismatch.Discovered)
	default:
		shown.Message = fmt.Sprintf("The single sign-on provider gave an unusable answer while this server was %s. The server's log has the details.", doing)
	}
	return shown
}

// reason words an OAuth error.
func reason(code, description string) string {
	if description == "" {
		return fmt.Sprintf("%.60s", code)
	}
	return fmt.Sprintf("%.300s (%.60s)", description, code)
}
