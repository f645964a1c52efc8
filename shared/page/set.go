package page

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"waypost/shared/i18n"
	"waypost/shared/page/chart"
)

//go:embed templates assets icons.json
var shared embed.FS

// Source is what a package adds to the shared templates and assets. The zero value adds nothing.
type Source struct {
	// Files has the folders "templates" and, optionally, "assets".
	Files fs.FS
	// AssetPrefix is the path, ending in a slash, under which the package's own assets are served.
	AssetPrefix string
	// Funcs are further functions for the package's templates.
	Funcs template.FuncMap
	// Extends is another package's source, whose partials, scripts and styles these pages use too.
	Extends *Source
}

// Set is a group of pages in one language, with the assets they refer to. It is safe for concurrent use.
type Set struct {
	// pages parses the templates at its first call, so that a language costs nothing until someone asks for it.
	pages     func() (map[string]*template.Template, error)
	assets    *assets
	languages *[i18n.Count]Set
}

// NewSet parses the shared templates and those of src. The set is in English.
func NewSet(src Source) (*Set, error) {
	sources := []Source{{Files: shared, AssetPrefix: AssetPrefix}}
	if src.Extends != nil {
		sources = append(sources, *src.Extends)
	}
	if src.Files != nil {
		sources = append(sources, src)
	}
	assets := newAssets()
	for _, s := range sources {
		if err := assets.add(s); err != nil {
			return nil, fmt.Errorf("load assets: %w", err)
		}
	}
	funcs, err := templateFuncs(assets)
	if err != nil {
		return nil, err
	}
	sets := new([i18n.Count]Set)
	for _, l := range i18n.Languages() {
		sets[l] = Set{assets: assets, languages: sets, pages: sync.OnceValues(func() (map[string]*template.Template, error) {
			return parse(template.New("").Funcs(funcs).Funcs(languageFuncs(l)).Funcs(src.Funcs), sources)
		})}
	}
	if _, err := sets[i18n.English].pages(); err != nil {
		return nil, fmt.Errorf("load pages: %w", err)
	}
	return &sets[i18n.English], i18n.Load()
}

// In returns the same pages in another language.
func (s *Set) In(l i18n.Language) *Set { return &s.languages[l] }

func parse(base *template.Template, sources []Source) (map[string]*template.Template, error) {
	// partial is the action "template" as a function: its name may be computed, and its output may be an argument.
	base.Funcs(template.FuncMap{"partial": func(name string, data any) (template.HTML, error) {
		var text strings.Builder
		err := base.ExecuteTemplate(&text, name, data)
		return template.HTML(text.String()), err // the partial has escaped it
	}})
	if _, err := base.ParseFS(chart.Templates(), "*.html"); err != nil {
		return nil, err
	}
	pages := map[string]*template.Template{}
	for _, src := range sources {
		if err := addPages(pages, base, src); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

// addPages adds the partials of src to base, and gives each of its pages a copy of base.
func addPages(pages map[string]*template.Template, base *template.Template, src Source) error {
	partials, err := fs.Glob(src.Files, "templates/partials/*.html")
	if err != nil {
		return err
	}
	if len(partials) > 0 {
		if _, err := base.ParseFS(src.Files, partials...); err != nil {
			return err
		}
	}
	files, err := fs.Glob(src.Files, "templates/*.html")
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := fs.ReadFile(src.Files, file)
		if err != nil {
			return err
		}
		t, err := base.Clone()
		if err != nil {
			return err
		}
		if _, err := t.New("content").Parse(string(text)); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		pages[strings.TrimSuffix(path.Base(file), ".html")] = t
	}
	return nil
}

// Render writes the page of that name inside its layout. When the template fails, nothing is written.
func (s *Set) Render(w io.Writer, name string, view View) error {
	return s.RenderPart(w, name, "document", view)
}

// RenderPart writes one {{define}} block of a page, for a script that replaces a part of the document.
func (s *Set) RenderPart(w io.Writer, name, block string, view View) error {
	pages, err := s.pages()
	if err != nil {
		return fmt.Errorf("load pages: %w", err)
	}
	t, ok := pages[name]
	if !ok {
		return fmt.Errorf("render page %q: no such template", name)
	}
	var buf bytes.Buffer
	if err := t.ExecuteTemplate(&buf, block, view); err != nil {
		return fmt.Errorf("render page %q: %w", name, err)
	}
	_, err = buf.WriteTo(w)
	return err
}

// Asset returns the shared or own asset that is served at a URL path.
func (s *Set) Asset(urlPath string) (Asset, bool) {
	a, ok := s.assets.byPath[urlPath]
	return a, ok
}
