package api

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// linkFields is a new link, or the changes to one.
type linkFields struct {
	URL        optional[string]    `json:"url,omitzero" doc:"The destination: http or https, up to 8,192 bytes. A new link needs it."`
	Alias      string              `json:"alias,omitempty" doc:"The key: 1 to 16 letters, digits, - or _. Without it a new link gets a generated key."`
	Title      optional[string]    `json:"title,omitzero"`
	Tags       optional[[]string]  `json:"tags,omitzero" doc:"Up to 20."`
	AddTags    []string            `json:"add_tags,omitempty" maxItems:"20" doc:"Tags to add to those that the link has."`
	RemoveTags []string            `json:"remove_tags,omitempty" maxItems:"1000" doc:"Tags to take off the link."`
	ExpiresAt  optional[time.Time] `json:"expires_at,omitzero" doc:"null is never."`
	ExpiresIn  string              `json:"expires_in,omitempty" doc:"In place of expires_at: a number and s, m, h or d, such as 30d."`
	Reuse      bool                `json:"reuse,omitempty" doc:"For a new link: answer 200 with the workspace's live link that has this destination, this domain and every other field given, if there is one. Never with a password."`

	Domain      optional[string] `json:"domain,omitzero" doc:"One of the workspace's domains, or null for the server's. A new link without it gets the workspace's default."`
	UTMTemplate string           `json:"utm_template,omitempty" maxLength:"3200" doc:"The name or id of a UTM template. Its values are written into the destination, and into each rule and variant that has no value of its own."`
	Password    optional[string] `json:"password,omitzero" doc:"Visitors are asked for it first."`
	link.Options
	Blocked optional[bool] `json:"blocked,omitzero" doc:"For administrators: the link answers 410 and has no fallback."`
	// PasswordHash shadows the option, which takes it out of the schema.
	PasswordHash struct{} `json:"-"`
}

// TransformSchema describes the options, and lets null clear them.
func (linkFields) TransformSchema(r huma.Registry, s *huma.Schema) *huma.Schema {
	for _, option := range linkoption.Editable {
		if ref := s.Properties[option.Name].Ref; ref != "" { // a reference cannot be nullable
			s.Properties[option.Name] = r.SchemaFromRef(ref)
		}
		s.Properties[option.Name] = nullable(*s.Properties[option.Name])
		s.Properties[option.Name].Description = option.About
	}
	return s
}

// input needs the text that f was decoded from, to tell which options are absent and which are null.
func (f *linkFields) input(text []byte) (links.Input, error) {
	in := links.Input{
		URL: f.URL.Field, Alias: f.Alias, Title: f.Title.Field, Tags: f.Tags.Field, Reuse: f.Reuse,
		AddTags: f.AddTags, RemoveTags: f.RemoveTags, UTMTemplate: f.UTMTemplate,
		Expiry: input.Expiry{At: f.ExpiresAt.Field, In: f.ExpiresIn},
		Domain: f.Domain.Field, Password: f.Password.Field, Options: f.Options, Blocked: f.Blocked.Field,
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return in, err
	}
	for name, value := range members {
		for _, option := range linkoption.Editable {
			if !strings.EqualFold(name, option.Name) { // as encoding/json compares names
				continue
			}
			in.Given = append(in.Given, option)
			keepZeroTime(option.In(&in.Options), value)
			// To the service 0 is no limit, which is the opposite of what someone who sends 0 means.
			if option.Name == "max_visits" && in.Options.MaxVisits < 1 && string(value) != "null" {
				return in, fault.Invalid("max_visits", "The number of visits must be 1 or more, or null for no limit.")
			}
		}
	}
	return in, nil
}

type linkBody struct {
	ID            string     `json:"id"`
	Key           string     `json:"key"`
	ShortURL      string     `json:"short_url"`
	URL           string     `json:"url"`
	Title         string     `json:"title"`
	Tags          []string   `json:"tags" nullable:"false"`
	CreatedBy     string     `json:"created_by,omitempty" doc:"The id of the user, or of the workspace's API key, that made or imported it."`
	CreatedAt     time.Time  `json:"created_at"`
	ExpiresAt     *time.Time `json:"expires_at" doc:"null is never."`
	Clicks        int64      `json:"clicks"`
	ClicksUnknown bool       `json:"clicks_unknown,omitempty" doc:"The counts could not be read just now, so clicks and visits_spent are too low."`
	Status        string     `json:"status" enum:"active,scheduled,expired,used_up,disabled,blocked,cut_off"`
	Workspace     string     `json:"workspace,omitempty"`
	ManageToken   string     `json:"manage_token,omitempty" doc:"Given once, when the link is made without an account."`

	Domain      string `json:"domain,omitempty"`
	VisitsSpent int64  `json:"visits_spent,omitempty"`
	HasPassword bool   `json:"has_password,omitempty"`
	link.Options
	// PasswordHash shadows the option, which takes it out of the schema.
	PasswordHash struct{} `json:"-"`
}

func bodyOfLink(l links.Link) linkBody {
	body := linkBody{
		ID: l.ID, Key: l.Key, ShortURL: l.ShortURL, URL: l.URL, Title: l.Title, Tags: append([]string{}, l.Tags...),
		CreatedBy: l.CreatedBy, CreatedAt: l.CreatedAt, ExpiresAt: orNull(l.ExpiresAt), Clicks: l.Clicks, ClicksUnknown: l.ClicksUnknown,
		Status: string(l.Status), Workspace: l.Workspace, ManageToken: l.ManageToken,
		Domain: l.Domain, VisitsSpent: l.VisitsSpent, HasPassword: l.PasswordHash != "", Options: link.Options{Blocked: l.Blocked},
	}
	linkoption.Copy(&body.Options, &l.Options, linkoption.Editable...)
	return body
}

func answerLink(l links.Link, err error) (*tagged[linkBody], error) {
	return answerTagged(bodyOfLink(l), l.Revision, err)
}
