// Package web is control's pages: the home page, the forms that need no account, and the dashboard.
// A handler reads a form, calls a feature package, and shows the outcome.
// Every page works without JavaScript.
package web

import (
	"embed"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"waypost/control/internal/app"
	"waypost/control/internal/caller"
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
	app    *app.App
	pages  *page.Set
	world  worldmap.Map
	origin *http.CrossOriginProtection
	// routes holds the steps that answer each pattern. They run in order until one fails or answers.
	routes map[string][]handler
	mux    *http.ServeMux
}

// New returns the handler of every page.
func New(features *app.App) (http.Handler, error) {
	s, err := newSite(features)
	if err != nil {
		return nil, err
	}
	for pattern, steps := range s.routes {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, steps) })
	}
	s.mux.HandleFunc("/", s.serveRest)
	return s.mux, nil
}

func newSite(features *app.App) (*site, error) {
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
	s := &site{app: features, pages: pages, world: world, routes: map[string][]handler{}, mux: http.NewServeMux()}
	if s.origin, err = caller.OriginCheck(features.BaseURL); err != nil {
		return nil, err
	}
	s.publicRoutes()
	s.accountRoutes()
	s.signInRoutes()
	s.workspaceRoutes()
	s.roomRoutes()
	s.adminRoutes()
	return s, nil
}

// handler answers a request, or returns the error that is to be shown in place of a page.
type handler func(*request) error

// route registers the steps of a path: those that check access, and last the handler.
func (s *site) route(methods, path string, steps ...handler) {
	last := len(steps) - 1
	for method := range strings.FieldsSeq(methods) {
		s.routes[method+" "+path] = slices.Concat([]handler{secondFactorSetUp}, steps[:last], []handler{showResult, steps[last]})
	}
}

func (s *site) serve(w http.ResponseWriter, r *http.Request, steps []handler) {
	x := s.begin(w, r)
	err := x.prepare()
	switch {
	case err != nil:
	case x.r.PostForm.Get(page.OnceField) != "":
		err = x.runOnce(steps)
	default:
		err = x.run(steps)
	}
	if err != nil {
		x.fail(err)
	}
}

func (x *request) run(steps []handler) (err error) {
	for i := 0; i < len(steps) && err == nil && !x.answered; i++ {
		err = steps[i](x)
	}
	return err
}

// serveRest answers what no route takes: an asset, or nothing.
func (s *site) serveRest(w http.ResponseWriter, r *http.Request) {
	asset, ok := s.pages.Asset(r.URL.Path)
	if !ok {
		s.begin(w, r).fail(fault.New(fault.NotFound, "There is no such page."))
		return
	}
	caller.SetHeaders(w, asset.Headers)
	_, _ = w.Write(asset.Body) // a client that has left needs no answer
}
