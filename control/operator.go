package control

import (
	"context"
	"log/slog"
	"net/url"

	"waypost/control/internal/service"
	"waypost/shared/account"
	"waypost/shared/store"
)

// Operator manages accounts for someone who has the stores themselves, and so needs no login. Servers may be running.
type Operator struct{ svc *service.Service }

// NewOperator returns an operator whose links lead to base.
func NewOperator(base *url.URL, stores store.Stores, log *slog.Logger) Operator {
	return Operator{service.New(service.Settings{BaseURL: base}, stores, log)}
}

// Invite returns a link with which one person signs up and, unless workspace is "", joins it in the role.
func (o Operator) Invite(ctx context.Context, workspace string, role account.Role) (string, error) {
	if workspace == "" {
		ticket, err := o.svc.InviteAccount(ctx, service.Operator(""))
		return ticket.URL, err
	}
	ticket, err := o.svc.Invite(ctx, service.Operator(workspace), role)
	return ticket.URL, err
}

// ResetPassword returns a link with which the user sets a new password.
func (o Operator) ResetPassword(ctx context.Context, email string) (string, error) {
	user, err := o.svc.UserByEmail(ctx, service.Operator(""), email)
	if err != nil {
		return "", err
	}
	ticket, err := o.svc.IssueReset(ctx, service.Operator(""), user.ID)
	return ticket.URL, err
}

// Promote makes the user an administrator, and enables their account if it was disabled.
func (o Operator) Promote(ctx context.Context, email string) error {
	user, err := o.svc.UserByEmail(ctx, service.Operator(""), email)
	if err != nil {
		return err
	}
	_, err = o.svc.EditUser(ctx, service.Operator(""), user.ID, service.UserInput{Admin: service.Set(true), Disabled: service.Set(false)})
	return err
}

// EachUser visits every account, oldest first, until visit fails.
func (o Operator) EachUser(ctx context.Context, visit func(account.User) error) error {
	for paging := (service.Paging{Limit: service.MaxPage}); ; {
		page, err := o.svc.Users(ctx, service.Operator(""), paging)
		if err != nil {
			return err
		}
		for _, user := range page.Items {
			if err := visit(user); err != nil {
				return err
			}
		}
		if paging.Cursor = page.NextCursor; paging.Cursor == "" {
			return nil
		}
	}
}
