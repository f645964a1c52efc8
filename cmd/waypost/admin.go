package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"text/tabwriter"

	"waypost/control"
	"waypost/shared/account"
	"waypost/shared/setting"
	"waypost/shared/store"
)

type adminCommands struct {
	Storage storage  `embed:""`
	BaseURL *url.URL `default:"http://localhost:8080" placeholder:"URL" help:"The server's public address, for the links that are printed (default: ${default})."`

	Invite        inviteCommand  `cmd:"" help:"Print a link with which one person can sign up within a week."`
	ResetPassword resetCommand   `cmd:"" help:"Print a link with which a user can set a new password within a day."`
	Promote       promoteCommand `cmd:"" help:"Make a user an administrator."`
	Users         usersCommand   `cmd:"" help:"List the accounts."`

	ResetSecondFactor resetFactorCommand `cmd:"" help:"Remove a user's second factor, and end their logins."`
	Confirm           confirmCommand     `cmd:"" help:"Mark a user's address as theirs, so that single sign-on can join the account by it."`
	Unlink            unlinkCommand      `cmd:"" help:"Unlink a user from single sign-on, so that another identity can be linked."`
}

func (c *adminCommands) with(ctx context.Context, use func(control.Operator) error) error {
	if err := setting.CheckOrigin("--base-url", c.BaseURL); err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return c.Storage.withExisting(ctx, log, func(stores store.Stores) error { return use(control.NewOperator(c.BaseURL, stores, log)) })
}

func printLine(text string, err error) error {
	if err == nil {
		_, err = fmt.Println(text)
	}
	return err
}

type inviteCommand struct {
	Workspace string       `env:"-" placeholder:"ID" help:"A workspace for them to join."`
	Role      account.Role `env:"-" default:"editor" enum:"owner,editor,viewer" help:"Their role in that workspace: ${enum}."`
}

func (c *inviteCommand) Run(ctx context.Context, admin *adminCommands) error {
	return admin.with(ctx, func(o control.Operator) error { return printLine(o.Invite(ctx, c.Workspace, c.Role)) })
}

// OneUser is the argument of the commands that work on an account.
type OneUser struct {
	Email string `arg:"" help:"The address of the account."`
}

type resetCommand struct{ OneUser }

func (c *resetCommand) Run(ctx context.Context, admin *adminCommands) error {
	return admin.with(ctx, func(o control.Operator) error { return printLine(o.ResetPassword(ctx, c.Email)) })
}

type promoteCommand struct{ OneUser }

func (c *promoteCommand) Run(ctx context.Context, admin *adminCommands) error {
	return admin.with(ctx, func(o control.Operator) error {
		return printLine(c.Email+" is an administrator.", o.Promote(ctx, c.Email))
	})
}

type resetFactorCommand struct{ OneUser }

func (c *resetFactorCommand) Run(ctx context.Context, admin *adminCommands) error {
	return admin.with(ctx, func(o control.Operator) error {
		return printLine(c.Email+" has no second factor now.", o.ResetSecondFactor(ctx, c.Email))
	})
}

type unlinkCommand struct{ OneUser }

func (c *unlinkCommand) Run(ctx context.Context, admin *adminCommands) error {
	return admin.with(ctx, func(o control.Operator) error {
		return printLine(c.Email+" has no identity for single sign-on now.", o.Unlink(ctx, c.Email))
	})
}

type confirmCommand struct{ OneUser }

func (c *confirmCommand) Run(ctx context.Context, admin *adminCommands) error {
	return admin.with(ctx, func(o control.Operator) error { return printLine(c.Email+" is confirmed.", o.Confirm(ctx, c.Email)) })
}

type usersCommand struct{}

func (usersCommand) Run(ctx context.Context, admin *adminCommands) error {
	return admin.with(ctx, func(o control.Operator) error {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		if _, err := fmt.Fprintln(table, "EMAIL\tWORKSPACE\tADMIN\tDISABLED"); err != nil {
			return err
		}
		err := o.EachUser(ctx, func(u account.User) error {
			_, err := fmt.Fprintf(table, "%s\t%s\t%t\t%t\n", u.Email, u.Workspace, u.Admin, u.Disabled)
			return err
		})
		if err != nil {
			return err
		}
		return table.Flush()
	})
}
