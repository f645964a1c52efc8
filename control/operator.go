package control

import (
	"context"
	"log/slog"
	"net/url"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/app"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/store"
)

// Operator manages accounts for someone with direct access to the stores, who needs no login. Servers may be running.
type Operator struct{ app *app.App }

// NewOperator returns an operator whose links lead to base.
func NewOperator(base *url.URL, stores store.Stores, log *slog.Logger) Operator {
	return Operator{app.New(config.Settings{BaseURL: base}, stores, log)}
}

// Invite returns a link with which one person signs up and, unless workspace is "", joins it in the role.
func (o Operator) Invite(ctx context.Context, workspace string, role account.Role) (string, error) {
	if workspace == "" {
		ticket, err := o.app.Workspaces.InviteAccount(ctx, access.Operator(""), "")
		return ticket.URL, err
	}
	ticket, err := o.app.Workspaces.Invite(ctx, access.Operator(workspace), role, "")
	return ticket.URL, err
}

// ResetPassword returns a link with which the user sets a new password.
func (o Operator) ResetPassword(ctx context.Context, email string) (string, error) {
	user, err := o.app.Accounts.ByEmail(ctx, access.Operator(""), email)
	if err != nil {
		return "", err
	}
	ticket, err := o.app.Tickets.IssueReset(ctx, access.Operator(""), user.ID)
	return ticket.URL, err
}

// Promote makes the user an administrator, and enables their account if it was disabled.
func (o Operator) Promote(ctx context.Context, email string) error {
	user, err := o.app.Accounts.ByEmail(ctx, access.Operator(""), email)
	if err != nil {
		return err
	}
	_, err = o.app.Accounts.Edit(ctx, access.Operator(""), user.ID, accounts.Input{Admin: input.Set(true), Disabled: input.Set(false)})
	return err
}

// ResetSecondFactor removes the user's second factor, and ends their logins.
func (o Operator) ResetSecondFactor(ctx context.Context, email string) error {
	user, err := o.app.Accounts.ByEmail(ctx, access.Operator(""), email)
	if err != nil {
		return err
	}
	_, err = o.app.SecondFactor.Reset(ctx, access.Operator(""), user.ID)
	return err
}

// Unlink removes the user's identities at single sign-on providers, so that another can be linked.
func (o Operator) Unlink(ctx context.Context, email string) error {
	user, err := o.app.Accounts.ByEmail(ctx, access.Operator(""), email)
	if err != nil {
		return err
	}
	return o.app.Accounts.UnlinkAll(ctx, access.Operator(""), user.ID)
}

// Confirm vouches for a user's address, so that single sign-on can join their account by it.
func (o Operator) Confirm(ctx context.Context, email string) error {
	user, err := o.app.Accounts.ByEmail(ctx, access.Operator(""), email)
	if err != nil {
		return err
	}
	return o.app.Accounts.MarkConfirmed(ctx, access.Operator(""), user.ID)
}

// EachUser visits every account, oldest first, until visit fails.
func (o Operator) EachUser(ctx context.Context, visit func(account.User) error) error {
	for request := (paging.Request{Limit: paging.MaxSize}); ; {
		page, err := o.app.Accounts.List(ctx, access.Operator(""), request)
		if err != nil {
			return err
		}
		for _, user := range page.Items {
			if err := visit(user); err != nil {
				return err
			}
		}
		if request.Cursor = page.NextCursor; request.Cursor == "" {
			return nil
		}
	}
}
