package links

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/length"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	maxUTMTemplates = 100
	maxUTMValue     = 200
	utmTemplate     = "UTM template"
)

// UTMTemplateInput is a new template, or the changes to one.
type UTMTemplateInput struct {
	Name, Source, Medium, Campaign, Term, Content input.Field[string]
}

func (in *UTMTemplateInput) applyTo(t *account.UTMTemplate) (err error) {
	in.Name.ApplyTo(&t.Name)
	in.Source.ApplyTo(&t.Source)
	in.Medium.ApplyTo(&t.Medium)
	in.Campaign.ApplyTo(&t.Campaign)
	in.Term.ApplyTo(&t.Term)
	in.Content.ApplyTo(&t.Content)
	if t.Name, err = input.Text("name", t.Name, input.MaxName); err != nil {
		return err
	}
	for _, field := range t.Fields() {
		if !utf8.ValidString(*field.Value) {
			return fault.Invalid(field.Name, "The value must be UTF-8 text.")
		}
		*field.Value = strings.Join(strings.FieldsFunc(*field.Value, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
		if err := length.Check(field.Name, "A value", *field.Value, maxUTMValue); err != nil {
			return err
		}
	}
	if t.UTMValues == (account.UTMValues{}) {
		return fault.Invalid("utm_source", "Give at least one of the source, medium, campaign, term and content.")
	}
	return nil
}

func (s *Service) loggedTemplates() audit.Table[account.UTMTemplate] {
	return audit.Logged(s.audit, s.stores.UTMTemplates, func(t account.UTMTemplate) audit.Snapshot {
		snapshot := audit.Snapshot{Type: "utm_template", ID: t.ID, Name: t.Name, Workspace: t.Workspace, Fields: []audit.Field{audit.Value("name", t.Name)}}
		for _, field := range t.Fields() {
			snapshot.Fields = append(snapshot.Fields, audit.Value(field.Name, *field.Value))
		}
		return snapshot
	})
}

func templateFault(err error) error {
	if errors.Is(err, store.ErrExists) {
		return fault.New(fault.Conflict, "Another template has this name.").On("name")
	}
	return record.OrNotFound(err, utmTemplate)
}

// UTMTemplates lists the templates of the actor's workspace by name.
func (s *Service) UTMTemplates(ctx context.Context, actor access.Actor) ([]account.UTMTemplate, error) {
	if err := actor.Need(account.Viewer); err != nil {
		return nil, err
	}
	templates, err := s.stores.UTMTemplates.All(ctx, record.ByWorkspace(actor.Workspace))
	slices.SortFunc(templates, func(a, b account.UTMTemplate) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return templates, err
}

// UTMTemplate returns the template with the id.
func (s *Service) UTMTemplate(ctx context.Context, actor access.Actor, id string) (account.UTMTemplate, error) {
	return s.authorizedTemplate(ctx, actor, id, account.Viewer)
}

func (s *Service) authorizedTemplate(ctx context.Context, actor access.Actor, id string, role account.Role) (account.UTMTemplate, error) {
	if !utf8.ValidString(id) {
		return account.UTMTemplate{}, record.NotFound(utmTemplate)
	}
	t, err := s.stores.UTMTemplates.Get(ctx, id)
	if err == nil {
		err = s.access.Authorize(ctx, actor, access.Owner{Workspace: t.Workspace}, role, utmTemplate)
	}
	if err != nil {
		return account.UTMTemplate{}, templateFault(err)
	}
	return t, nil
}

// CreateUTMTemplate saves a template in the actor's workspace.
func (s *Service) CreateUTMTemplate(ctx context.Context, actor access.Actor, in UTMTemplateInput) (account.UTMTemplate, error) {
	t := account.UTMTemplate{ID: secret.NewID(), Workspace: actor.Workspace, CreatedAt: s.Now()}
	if err := actor.Need(account.Editor); err != nil {
		return t, err
	}
	if err := in.applyTo(&t); err != nil {
		return t, err
	}
	if err := record.CheckLimit(ctx, s.stores.UTMTemplates, record.ByWorkspace(t.Workspace), maxUTMTemplates, "UTM templates in a workspace"); err != nil {
		return t, err
	}
	return t, templateFault(s.loggedTemplates().Insert(ctx, actor, t))
}

// EditUTMTemplate changes the fields that are set. Links that were made with the template stay as they are.
func (s *Service) EditUTMTemplate(ctx context.Context, actor access.Actor, id string, in UTMTemplateInput) (account.UTMTemplate, error) {
	t, err := s.authorizedTemplate(ctx, actor, id, account.Editor)
	if err == nil {
		t, err = s.loggedTemplates().Update(ctx, actor, id, in.applyTo)
	}
	return t, templateFault(err)
}

// DeleteUTMTemplate deletes a template.
func (s *Service) DeleteUTMTemplate(ctx context.Context, actor access.Actor, id string) error {
	if _, err := s.authorizedTemplate(ctx, actor, id, account.Editor); err != nil {
		return err
	}
	return templateFault(s.loggedTemplates().Delete(ctx, actor, id))
}

// EraseUTMTemplates deletes all of a workspace's templates. It checks no rights.
func (s *Service) EraseUTMTemplates(ctx context.Context, workspace string) error {
	return record.DeleteWhere(ctx, s.stores.UTMTemplates, record.ByWorkspace(workspace), func(t account.UTMTemplate) (string, bool) { return t.ID, true })
}

// applyUTMTemplate writes the values of the workspace's template with the name or id into a link's destination.
// Rules and variants follow the destination, except where they have a value of their own.
func (s *Service) applyUTMTemplate(ctx context.Context, l *link.Link, nameOrID string) error {
	if nameOrID == "" {
		return nil
	}
	t, err := s.stores.UTMTemplates.GetUnique(ctx, account.UTMTemplateKey(l.Workspace, strings.TrimSpace(nameOrID)))
	if errors.Is(err, store.ErrNotFound) {
		t, err = s.stores.UTMTemplates.Get(ctx, nameOrID)
	}
	if err := record.IgnoreNotFound(err); err != nil {
		return err
	}
	if t.Workspace != l.Workspace {
		return fault.Invalid("utm_template", "The workspace has no UTM template with the name or id %.100q.", nameOrID)
	}
	l.URL = strings.TrimSpace(l.URL)
	l.Rules, l.Variants = slices.Clone(l.Rules), slices.Clone(l.Variants) // the link before the edit shares them
	for _, field := range t.Fields() {
		if *field.Value == "" {
			continue
		}
		before := Parameter(l.URL, field.Name)
		l.URL = WithParameter(l.URL, field.Name, *field.Value)
		for _, address := range Alternatives(&l.Options) {
			if own := Parameter(*address, field.Name); own == "" || own == before {
				*address = WithParameter(strings.TrimSpace(*address), field.Name, *field.Value)
			}
		}
	}
	return nil
}
