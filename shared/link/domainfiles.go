package link

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"waypost/shared/fault"
)

// MaxDomainFile is the size of the largest file of a domain, in bytes. Every edge keeps all domains' files in memory.
const MaxDomainFile = 16 << 10

// DomainFiles are what a domain serves beside its links. An empty one is not served.
type DomainFiles struct {
	AppleAppSiteAssociation string `json:"apple_app_site_association,omitempty"`
	AssetLinks              string `json:"assetlinks_json,omitempty"`
	Robots                  string `json:"robots_txt,omitempty"`
}

// DomainFile is one of DomainFiles, with its file name and its name in the API.
type DomainFile struct {
	Name, Field string
	Text        *string
}

// List returns the files.
func (f *DomainFiles) List() []DomainFile {
	return []DomainFile{
		{"apple-app-site-association", "apple_app_site_association", &f.AppleAppSiteAssociation},
		{"assetlinks.json", "assetlinks_json", &f.AssetLinks},
		{"robots.txt", "robots_txt", &f.Robots},
	}
}

// Clean checks the files, and empties those that hold only white space.
func (f *DomainFiles) Clean() error {
	for _, file := range f.List() {
		switch text := *file.Text; {
		case strings.TrimSpace(text) == "":
			*file.Text = ""
		case len(text) > MaxDomainFile:
			return fault.Invalid(file.Field, "%s has at most %d KiB.", file.Name, MaxDomainFile>>10)
		case !utf8.ValidString(text):
			return fault.Invalid(file.Field, "%s must be UTF-8 text.", file.Name)
		case file.Text != &f.Robots && !json.Valid([]byte(text)):
			return fault.Invalid(file.Field, "%s must be JSON.", file.Name)
		}
	}
	return nil
}

// AppFile returns the JSON that phones fetch at a path to learn which apps open the domain's links, or "".
func (f *DomainFiles) AppFile(path []byte) string {
	switch string(path) {
	case "/.well-known/apple-app-site-association", "/apple-app-site-association":
		return f.AppleAppSiteAssociation
	case "/.well-known/assetlinks.json":
		return f.AssetLinks
	}
	return ""
}
