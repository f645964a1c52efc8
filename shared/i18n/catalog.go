package i18n

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/feature/plural"
)

//go:embed messages
var files embed.FS

// catalog holds translations by English key and language code.
type catalog map[string]map[string]forms

// forms are the wordings of one message in one language. A message without a count has only plural.Other.
type forms map[plural.Form]string

var formNames = map[string]plural.Form{
	"zero": plural.Zero, "one": plural.One, "two": plural.Two, "few": plural.Few, "many": plural.Many, "other": plural.Other,
}

// UnmarshalYAML reads a text, or a mapping from CLDR plural categories to texts.
func (f *forms) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*f = forms{plural.Other: node.Value}
		return nil
	}
	var named map[string]string
	if err := node.Decode(&named); err != nil {
		return err
	}
	*f = forms{}
	for name, text := range named {
		form, ok := formNames[name]
		if !ok {
			return fmt.Errorf("line %d: %q is not a plural category", node.Line, name)
		}
		(*f)[form] = text
	}
	return nil
}

var embedded = sync.OnceValues(func() (catalog, error) {
	byFile, err := readCatalogs(files)
	all := catalog{}
	for _, file := range byFile {
		maps.Copy(all, file.messages)
	}
	return all, err
})

// Load parses the translations, which would otherwise happen at their first use, and reports a malformed file.
func Load() error {
	_, err := embedded()
	return err
}

type catalogFile struct {
	name     string
	messages catalog
}

func readCatalogs(from fs.FS) ([]catalogFile, error) {
	names, err := fs.Glob(from, "messages/*.yaml")
	if err != nil {
		return nil, err
	}
	all := make([]catalogFile, len(names))
	for i, name := range names {
		text, err := fs.ReadFile(from, name)
		if err != nil {
			return nil, err
		}
		all[i].name = name
		if err := yaml.Unmarshal(text, &all[i].messages); err != nil {
			return nil, fmt.Errorf("read translations in %s: %w", name, err)
		}
	}
	return all, nil
}
