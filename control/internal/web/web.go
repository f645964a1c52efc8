// Package web is control's pages: the home page, the forms that need no account, and the dashboard.
// A handler reads a form, calls the service, which alone decides who may do what, and shows the outcome.
// Every page works without JavaScript.
package web

import (
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"strings"

	"waypost/control/internal/service"
	"waypost/control/internal/web/statsview"
	"waypost/control/internal/web/worldmap"
	"waypost/shared/fault"
	"waypost/shared/page"
)

//go:embed templates assets
var files embed.FS

// assetPrefix is not below page.AssetPrefix, which the edge answers itself.
const assetPrefix = "/_/static/"

type site struct {
	svc    *service.Service
	pages  *page.Set
	world  worldmap.Map
	origin *http.CrossOriginProtection
	// routes holds the steps that answer each pattern. They run in order until one fails or answers.
	routes map[string][]handler
}

// New returns the handler of every page.
func New(svc *service.Service) (http.Handler, error) {
	s, err := newSite(svc)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for pattern, steps := range s.routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, steps) })
	}
	mux.HandleFunc("/", s.serveRest)
	return mux, nil
}

func newSite(svc *service.Service) (*site, error) {
	pages, err := page.NewSet(page.Source{Files: files, AssetPrefix: assetPrefix, Funcs: template.FuncMap{
		"bare":  statsview.Bare,
		"join":  strings.Join,
		"texts": func(texts ...string) []string { return texts },
		"confirm": func(action, verb, question, consequence string) confirmation {
			return confirmation{action, verb, question, consequence}
		},
	}})
	if err != nil {
		return nil, err
	}
	world, err := worldmap.Load()
	if err != nil {
		return nil, err
	}
	s := &site{svc: svc, pages: pages, world: world, routes: map[string][]handler{}, origin: http.NewCrossOriginProtection()}
	// Behind a proxy that rewrites Host, the base URL is still this site.
	if err := s.origin.AddTrustedOrigin(svc.BaseURL.String()); err != nil {
		return nil, fmt.Errorf("--base-url: %w", err)
	}
	s.publicRoutes()
	s.accountRoutes()
	s.workspaceRoutes()
	s.adminRoutes()
	return s, nil
}

// handler answers a request, or returns the error that is to be shown in place of a page.
type handler func(*request) error

func (s *site) route(methods, path string, steps ...handler) {
	for method := range strings.FieldsSeq(methods) {
		s.routes[method+" "+path] = steps
	}
}

func (s *site) serve(w http.ResponseWriter, r *http.Request, steps []handler) {
	x := s.begin(w, r)
	err := x.admit()
	for i := 0; i < len(steps) && err == nil && !x.answered; i++ {
		err = steps[i](x)
	}
	if err != nil {
		x.fail(err)
	}
}

// serveRest answers what no route takes: an asset, or nothing.
func (s *site) serveRest(w http.ResponseWriter, r *http.Request) {
	asset, ok := s.pages.Asset(r.URL.Path)
	if !ok {
		s.begin(w, r).fail(fault.New(fault.NotFound, "There is no such page."))
		return
	}
	setHeaders(w, asset.Headers)
	_, _ = w.Write(asset.Body) // a client that has left needs no answer
}

func setHeaders(w http.ResponseWriter, headers []page.Header) {
	for _, h := range headers {
		w.Header().Set(h.Name, h.Value)
	}
}
