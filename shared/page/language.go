package page

import (
	"fmt"
	"html/template"
	"reflect"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

// LanguageHeaders returns the headers of a response whose language was negotiated.
func LanguageHeaders(l i18n.Language) [2]Header {
	return [2]Header{{"Content-Language", l.String()}, {"Vary", "Accept-Language"}}
}

// Explain returns what a page says of an error. One without a translation is meant for programmers,
// so other languages than English have the usual words for its status.
func Explain(l i18n.Language, err *fault.Error) string {
	if l != i18n.English && err.Text.IsZero() {
		return StatusNoticeIn(l, err.Code.Status()).Message
	}
	return err.In(l)
}

// languageFuncs are the template functions whose output depends on the language.
// Those that take a number take any type of it, since templates convert none.
func languageFuncs(l i18n.Language) template.FuncMap {
	return template.FuncMap{
		"lang":   l.String,
		"number": func(n any) string { return l.Sprintf("%v", n) },
		"t":      l.T,
		"say":    func(m i18n.Message) string { return m.In(l) },
		"tn": func(count any, one, other string, args ...any) (string, error) {
			n := reflect.ValueOf(count)
			if !n.CanInt() {
				return "", fmt.Errorf("the count of %q is a %T", one, count)
			}
			return i18n.N(n.Int(), one, other, args...).In(l), nil
		},
		"tHTML": func(english string, parts ...template.HTML) template.HTML {
			args := make([]any, len(parts))
			for i, part := range parts {
				args[i] = part
			}
			// The format is escaped here, and the parts by the templates that made them.
			return template.HTML(fmt.Sprintf(template.HTMLEscapeString(i18n.M(english).Format(l)), args...))
		},
	}
}
