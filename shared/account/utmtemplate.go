package account

import (
	"strings"
	"time"
)

// UTMTemplate is a workspace's saved set of campaign parameters. Links copy its values, and keep no reference to it.
type UTMTemplate struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	UTMValues
	CreatedAt time.Time `json:"created_at"`
}

// UTMTemplateKey is what no two templates share: a name, in any letter case, in one workspace.
func UTMTemplateKey(workspace, name string) string { return workspace + " " + strings.ToLower(name) }

// UTMValues are the five campaign parameters. An empty one is not set.
type UTMValues struct {
	Source   string `json:"utm_source,omitempty"`
	Medium   string `json:"utm_medium,omitempty"`
	Campaign string `json:"utm_campaign,omitempty"`
	Term     string `json:"utm_term,omitempty"`
	Content  string `json:"utm_content,omitempty"`
}

// UTMField is one campaign parameter, by its name in an address.
type UTMField struct {
	Name  string
	Value *string
}

// Fields lists the parameters in their usual order.
func (v *UTMValues) Fields() []UTMField {
	return []UTMField{{"utm_source", &v.Source}, {"utm_medium", &v.Medium}, {"utm_campaign", &v.Campaign}, {"utm_term", &v.Term}, {"utm_content", &v.Content}}
}
