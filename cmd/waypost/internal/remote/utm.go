package remote

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/account"
	"waypost/shared/fault"
)

type utm struct {
	List   listTemplates  `cmd:"" default:"withargs" help:"List the UTM templates."`
	Save   saveTemplate   `cmd:"" help:"Make a UTM template, or change the one of that name. An empty value clears a field."`
	Delete deleteTemplate `cmd:"" help:"Delete a UTM template."`
}

func templateTable(s *session) *terminal.Table {
	var columns []terminal.Column
	for _, title := range []string{"NAME", "SOURCE", "MEDIUM", "CAMPAIGN", "TERM", "CONTENT"} {
		columns = append(columns, terminal.Column{Title: title, Elastic: true})
	}
	return s.table(columns...)
}

func templateRow(t account.UTMTemplate) []string {
	return []string{t.Name, t.Source, t.Medium, t.Campaign, t.Term, t.Content}
}

type listTemplates struct{ Connection }

func (c *listTemplates) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		return printList(s, Length{All: true}, templateTable(s), templateRow, func(_ int, visit client.Visit[account.UTMTemplate]) (bool, error) {
			return s.UTMTemplates(ctx, visit)
		})
	})
}

// TemplateFlags are a template's values, under their names in the API. A flag that is not given is not sent.
type TemplateFlags struct {
	Source   *client.Clearable `json:"utm_source,omitzero" placeholder:"TEXT" help:"utm_source, such as newsletter."`
	Medium   *client.Clearable `json:"utm_medium,omitzero" placeholder:"TEXT" help:"utm_medium, such as email."`
	Campaign *client.Clearable `json:"utm_campaign,omitzero" placeholder:"TEXT" help:"utm_campaign, such as spring-sale."`
	Term     *client.Clearable `json:"utm_term,omitzero" placeholder:"TEXT" help:"utm_term."`
	Content  *client.Clearable `json:"utm_content,omitzero" placeholder:"TEXT" help:"utm_content."`
}

type saveTemplate struct {
	Name string `arg:"" help:"The template's name."`
	TemplateFlags
	Connection
}

func (c *saveTemplate) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		existing, err := s.FindUTMTemplate(ctx, c.Name)
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		fields, _ := json.Marshal(struct { // of plain text
			Name string `json:"name"`
			TemplateFlags
		}{cmp.Or(existing.Name, c.Name), c.TemplateFlags})
		t, err := s.SaveUTMTemplate(ctx, existing.ID, fields)
		if err == nil {
			s.show(t.Raw, func() { _ = templateTable(s).Write([][]string{templateRow(t.Value)}) })
		}
		return err
	})
}

type deleteTemplate struct {
	Name string `arg:"" help:"The template's name or id."`
	Connection
}

func (c *deleteTemplate) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		t, err := s.FindUTMTemplate(ctx, c.Name)
		if err == nil {
			err = s.DeleteUTMTemplate(ctx, t.ID)
		}
		if err == nil {
			s.showDeletion(deletion{[]string{t.Name}})
		}
		return err
	})
}
