package mail

import (
	_ "embed"
	"html/template"
	"strings"
)

// Message is a mail before it is laid out as text and as HTML. Its JSON is a stored format.
type Message struct {
	To         string   `json:"to"`
	Subject    string   `json:"subject"`
	Paragraphs []string `json:"paragraphs"`
	// Action labels the link to URL, if there is one. Note follows it, in small print.
	Action string `json:"action,omitempty"`
	URL    string `json:"url,omitempty"`
	Note   string `json:"note,omitempty"`
}

//go:embed message.html
var layoutText string

var layout = template.Must(template.New("message").Parse(layoutText))

func (m Message) text() string {
	parts := m.Paragraphs[:len(m.Paragraphs):len(m.Paragraphs)]
	if m.URL != "" {
		parts = append(parts, m.Action+":\n"+m.URL)
	}
	if m.Note != "" {
		parts = append(parts, m.Note)
	}
	return strings.Join(parts, "\n\n") + "\n"
}
