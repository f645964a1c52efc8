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
}

// Set is a group of pages with the assets they refer to. It is safe for concurrent use.
type Set struct {
	pages  map[string]*template.Template
	assets *assets
}

// NewSet parses the shared templates and those of src.
func NewSet(src Source) (*Set, error) {
	set := &Set{pages: map[string]*template.Template{}, assets: newAssets()}
	funcs, err := templateFuncs(set.assets)
	if err != nil {
		return nil, err
	}
	var base *template.Template
	// partial is the action "template" with a name that is computed.
	funcs["partial"] = func(name string, data any) (template.HTML, error) {
		var text strings.Builder
		err := base.ExecuteTemplate(&text, name, data)
		return template.HTML(text.String()), err // the partial has escaped it
	}
	base, err = template.New("").Funcs(funcs).Funcs(src.Funcs).ParseFS(chart.Templates(), "*.html")
	if err != nil {
		return nil, fmt.Errorf("parse chart templates: %w", err)
	}
	for _, s := range []Source{{Files: shared, AssetPrefix: AssetPrefix}, src} {
		if s.Files == nil {
			continue
		}
		if err := set.add(base, s); err != nil {
			return nil, fmt.Errorf("load pages: %w", err)
		}
	}
	return set, nil
}

// add reads the assets of src, adds its partials to base, and gives each of its pages a copy of base.
func (s *Set) add(base *template.Template, src Source) error {
	if err := s.assets.add(src); err != nil {
		return err
	}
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
		s.pages[strings.TrimSuffix(path.Base(file), ".html")] = t
	}
	return nil
}

// Render writes the page of that name inside its layout. When the template fails, nothing is written.
func (s *Set) Render(w io.Writer, name string, view View) error {
	return s.RenderPart(w, name, "document", view)
}

// RenderPart writes one {{define}} block of a page, for a script that replaces a part of the document.
func (s *Set) RenderPart(w io.Writer, name, block string, view View) error {
	t, ok := s.pages[name]
	if !ok {
		return fmt.Errorf("render page %q: no such template", name)
	}
	var buf bytes.Buffer
	if err := t.ExecuteTemplate(&buf, block, view); err != nil {
		return fmt.Errorf("render page %q: %w", name, err)
	}
	_, err := buf.WriteTo(w)
	return err
}

// Asset returns the shared or own asset that is served at a URL path.
func (s *Set) Asset(urlPath string) (Asset, bool) {
	a, ok := s.assets.byPath[urlPath]
	return a, ok
}
