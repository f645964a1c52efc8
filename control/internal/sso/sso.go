// Package sso is single sign-on by OpenID Connect: the authorization code flow with PKCE, state and nonce.
//
// A control keeps nothing between the two halves of a login, and nothing of the provider between logins. So
// any control can finish what another began, and a provider that is unavailable delays no start.
package sso

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/logins"
	"waypost/control/internal/sealed"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/peer"
	"waypost/shared/store"
)

// CallbackPath is where the provider sends the browser back to.
const CallbackPath = "/app/sso/callback"

// Service logs people in through the provider, and manages their identities.
type Service struct {
	*config.Settings
	stores   stores
	access   *access.Service
	audit    *audit.Service
	accounts *accounts.Service
	logins   *logins.Service
	flows    sealed.Box[flow]
	client   *http.Client
}

type stores struct {
	Users      store.Table[account.User]
	Identities store.Table[account.Identity]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, log *audit.Service, accounts *accounts.Service, logins *logins.Service) *Service {
	return &Service{
		Settings: settings, stores: stores{all.Users, all.Identities}, access: access, audit: log, accounts: accounts, logins: logins,
		flows: sealed.NewBox[flow](settings, "single sign-on flows"), client: &http.Client{Transport: boundedTransport{}, Timeout: settings.OIDC.Timeout},
	}
}

// Intent is why someone goes to the provider.
type Intent struct {
	// Next is the page to come back to.
	Next string `json:"next,omitempty"`
	// Ticket is spent if the login creates an account.
	Ticket string `json:"ticket,omitempty"`
	// Again asks the provider to check the credentials even if it knows the browser.
	Again bool `json:"-"`
}

// flow is what the browser keeps while it is at the provider.
type flow struct {
	Intent
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
	// LinkTo is the user who links an identity. It is empty for a login.
	LinkTo string `json:"link_to,omitempty"`
}

// Departure sends a browser to the provider. Flow must come back with it, and with no other browser.
type Departure struct{ URL, Flow string }

// Begin starts a login.
func (s *Service) Begin(ctx context.Context, actor access.Actor, intent Intent) (Departure, error) {
	return s.depart(ctx, actor, flow{Intent: intent})
}

// BeginLink starts to link an identity to the actor's account. It asks for the password, since the identity is a way in.
func (s *Service) BeginLink(ctx context.Context, actor access.Actor, password, next string) (Departure, error) {
	if err := s.access.ConfirmPassword(ctx, actor, "password", password); err != nil {
		return Departure{}, err
	}
	return s.depart(ctx, actor, flow{Intent: Intent{Next: next}, LinkTo: actor.User.ID})
}

func (s *Service) depart(ctx context.Context, actor access.Actor, f flow) (Departure, error) {
	if err := s.allow(ctx, actor); err != nil {
		return Departure{}, err
	}
	f.State, f.Nonce, f.Verifier = rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	address, err := s.authorizationURL(ctx, f)
	return Departure{URL: address, Flow: s.flows.Seal(f)}, err
}

// allow keeps strangers from flooding the provider through this server. The rate leaves room for an office behind one address.
func (s *Service) allow(ctx context.Context, actor access.Actor) error {
	if !s.OIDC.On() {
		return fault.New(fault.NotFound, "This server has no single sign-on.")
	}
	return s.access.Limit(ctx, "sso", peer.Subscriber(actor.Address), store.Rate{Count: 600, Per: 5 * time.Minute})
}

// Arrival is how a visit to the provider ended. Next is set as soon as the flow is known, also with an error.
type Arrival struct {
	Next  string
	Login access.Login
	// Linked says that an identity was linked, and nobody logged in.
	Linked bool
	// Workspace is set if the intent's ticket was spent on a new account. It is where that ticket leads.
	Workspace string
}

// Finish takes the query with which the provider sent the browser back. Its error may be a logins.Challenge.
func (s *Service) Finish(ctx context.Context, actor access.Actor, sealedFlow string, answer url.Values) (Arrival, error) {
	if err := s.allow(ctx, actor); err != nil {
		return Arrival{}, err
	}
	f, ok := s.flows.Open(sealedFlow)
	if !ok || subtle.ConstantTimeCompare([]byte(f.State), []byte(answer.Get("state"))) != 1 {
		return Arrival{}, fault.New(fault.InvalidRequest, "This login has expired, or began in another tab or browser. Start it again.")
	}
	arrival := Arrival{Next: f.Next}
	if f.LinkTo != "" && (f.LinkTo != actor.ID() || actor.MustSetUp) {
		return arrival, fault.New(fault.Forbidden, "The login that began to link this identity has ended. Log in and link it again.")
	}
	p, err := s.identify(ctx, f, answer)
	if err != nil {
		return arrival, err
	}
	user, known, err := s.userOf(ctx, p)
	switch {
	case err != nil:
	case f.LinkTo != "":
		arrival.Linked = true
		if user.ID != f.LinkTo {
			err = s.link(ctx, actor, p, *actor.User, nil)
		}
	case known:
		arrival.Login, err = s.logIn(ctx, actor, p, user)
	default:
		arrival.Login, arrival.Workspace, err = s.firstLogin(ctx, actor, p, f.Ticket)
	}
	return arrival, err
}
