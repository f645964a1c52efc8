package page

import (
	"encoding/json"
	"fmt"
	"html/template"

	"waypost/shared/i18n"
)

func templateFuncs(a *assets) (template.FuncMap, error) {
	icons, err := loadIcons()
	if err != nil {
		return nil, fmt.Errorf("load icons: %w", err)
	}
	funcs := fieldFuncs()
	funcs["asset"] = a.path
	funcs["stylesheets"] = func() []string { return a.stylesheets }
	funcs["once"] = OnceInput
	funcs["icon"] = icons.draw
	// plural is for the dashboard, which is in English only. It takes any integer type, since templates convert none.
	funcs["plural"] = func(n any, one, many string) string {
		count := i18n.English.Sprintf("%v", n)
		if count == "1" {
			return "1 " + one
		}
		return count + " " + many
	}
	return funcs, nil
}

// icons maps a name to the outline of its icon on a grid of 24 by 24.
type icons map[string]string

func loadIcons() (icons, error) {
	text, err := shared.ReadFile("icons.json")
	if err != nil {
		return nil, err
	}
	var set icons
	return set, json.Unmarshal(text, &set)
}

func (i icons) draw(name string) (template.HTML, error) {
	outline, ok := i[name]
	if !ok {
		return "", fmt.Errorf("no icon is named %q", name)
	}
	// The outline comes from an embedded file, so it needs no escaping.
	return template.HTML(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + outline + `"/></svg>`), nil
}
