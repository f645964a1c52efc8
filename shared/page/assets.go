package page

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"path"
	"strings"
)

// AssetPrefix is the path under which both planes serve the shared assets.
const AssetPrefix = "/_/assets/"

// FaviconPath is where browsers look for an icon when a response names none. Set.Asset answers it.
const FaviconPath = "/favicon.ico"

// Asset is a static file, ready to send. Callers must not change it.
type Asset struct {
	Body    []byte
	Headers []Header
}

type assets struct {
	byPath      map[string]Asset
	pathOf      map[string]string // by file name
	stylesheets []string
}

func newAssets() *assets {
	return &assets{byPath: map[string]Asset{}, pathOf: map[string]string{}}
}

func (a *assets) add(src Source) error {
	files, err := fs.Glob(src.Files, "assets/*")
	if err != nil {
		return err
	}
	var sheet []byte
	for _, file := range files {
		body, err := fs.ReadFile(src.Files, file)
		if err != nil {
			return err
		}
		name := path.Base(file)
		if path.Ext(name) == ".css" {
			sheet = append(sheet, body...)
			continue
		}
		a.pathOf[name] = a.publish(src.AssetPrefix, name, body)
		if name == "favicon.svg" {
			a.byPath[FaviconPath] = newAsset(name, body, "public, max-age=86400")
		}
	}
	if sheet != nil {
		a.stylesheets = append(a.stylesheets, a.publish(src.AssetPrefix, "style.css", sheet))
	}
	return nil
}

// publish serves body under a name that changes with it, so that browsers may keep it for good.
func (a *assets) publish(prefix, name string, body []byte) string {
	ext, sum := path.Ext(name), sha256.Sum256(body)
	urlPath := fmt.Sprintf("%s%s.%x%s", prefix, strings.TrimSuffix(name, ext), sum[:5], ext)
	a.byPath[urlPath] = newAsset(name, body, "public, max-age=31536000, immutable")
	return urlPath
}

func newAsset(name string, body []byte, caching string) Asset {
	return Asset{Body: body, Headers: []Header{
		{"Content-Type", mime.TypeByExtension(path.Ext(name))},
		{"Cache-Control", caching},
		{"X-Content-Type-Options", "nosniff"},
	}}
}

func (a *assets) path(name string) (string, error) {
	urlPath, ok := a.pathOf[name]
	if !ok {
		return "", fmt.Errorf("no asset is named %q", name)
	}
	return urlPath, nil
}
