package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/caller"
	"waypost/shared/account"
)

const (
	accountsTag = "Accounts"
	// erasingTime is for requests that work through every link of a workspace. One that is cut short can be repeated.
	erasingTime = 30 * time.Minute
)

type userBody struct {
	ID             string    `json:"id"`
	Email          string    `json:"email"`
	EmailConfirmed bool      `json:"email_confirmed,omitempty"`
	Workspace      string    `json:"workspace" doc:"The id of the user's own workspace."`
	TimeZone       string    `json:"time_zone,omitempty"`
	Admin          bool      `json:"admin"`
	Disabled       bool      `json:"disabled,omitempty"`
	CreatedAt      time.Time `json:"created_at"`

	SecondFactor bool `json:"second_factor,omitempty" doc:"Logging in takes a code."`

	ContentBlocked bool                `json:"content_blocked,omitempty"`
	WorkspacesLeft []leftWorkspaceBody `json:"workspaces_left,omitempty" doc:"After an administrator's change: the shared workspaces that the block of the content has left alone."`
	StillBlocked   int64               `json:"still_blocked,omitempty" doc:"After an unblock: how many links and polls stay blocked for other causes."`
}

func bodyOfUser(u account.User) userBody {
	return userBody{
		ID: u.ID, Email: u.Email, EmailConfirmed: u.EmailConfirmed, Workspace: u.Workspace, TimeZone: u.TimeZone, CreatedAt: u.CreatedAt,
		Admin: u.Admin, Disabled: u.Disabled, ContentBlocked: u.Block != nil, SecondFactor: u.SecondFactor != nil,
	}
}

type meBody struct {
	User       userBody        `json:"user"`
	Workspaces []workspaceBody `json:"workspaces" nullable:"false"`
}

type sessionBody struct {
	Token string   `json:"token" doc:"The session token, which is also set as a cookie."`
	User  userBody `json:"user"`
}

type (
	sessionReply struct {
		Cookie string `header:"Set-Cookie"`
		Body   sessionBody
	}
	logoutReply struct {
		Cookie string `header:"Set-Cookie"`
	}
)

func (a *API) answerLogin(login access.Login, err error) (*sessionReply, error) {
	return &sessionReply{caller.Cookie(a.app.BaseURL, login.Token).String(), sessionBody{login.Token, bodyOfUser(login.User)}}, err
}

func (a *API) answerLogout(err error) (*logoutReply, error) {
	return &logoutReply{caller.Cookie(a.app.BaseURL, "").String()}, err
}

type (
	signupFields struct {
		Email    string `json:"email"`
		Password string `json:"password" doc:"8 to 256 characters."`
		Ticket   string `json:"ticket,omitempty" doc:"The token at the end of an invitation, or of the first administrator's link."`
	}
	loginFields struct {
		Email    string `json:"email"`
		Password string `json:"password"`
		Code     string `json:"code,omitempty" doc:"For an account with a second factor: its app's code, or a recovery code."`
	}
	resetFields struct {
		Ticket   string `json:"ticket" doc:"The token at the end of the reset link."`
		Password string `json:"password" doc:"8 to 256 characters."`
		Code     string `json:"code,omitempty" doc:"For an account with a second factor: its app's code, or a recovery code."`
	}
	profileFields struct {
		TimeZone optional[string] `json:"time_zone,omitzero" doc:"An IANA name, for statistics. null is UTC."`
	}
	passwordChange struct {
		Current string `json:"current_password,omitempty" doc:"An account without a password needs a login from the last ten minutes instead."`
		New     string `json:"new_password" doc:"8 to 256 characters."`
	}
	confirmation struct {
		Password string `json:"password,omitempty" doc:"An account without a password needs a login from the last ten minutes instead."`
	}
)

func (a *API) sessionRoutes() {
	route(a, operation{route: "POST /api/v1/auth/signup", id: "signUp", tag: accountsTag, summary: "Create an account", status: http.StatusCreated, auth: startsSession},
		func(ctx context.Context, actor access.Actor, in *request[signupFields]) (*sessionReply, error) {
			return a.answerLogin(a.app.Accounts.SignUp(ctx, actor, accounts.Signup(in.Body)))
		})
	route(a, operation{route: "POST /api/v1/auth/login", id: "logIn", tag: accountsTag, summary: "Log in", auth: startsSession},
		func(ctx context.Context, actor access.Actor, in *request[loginFields]) (*sessionReply, error) {
			return a.answerLogin(a.app.Logins.LogIn(ctx, actor.WithCode(in.Body.Code), in.Body.Email, in.Body.Password))
		})
	route(a, operation{route: "POST /api/v1/auth/reset", id: "resetPassword", tag: accountsTag, summary: "Set a new password with a reset link, and log in", auth: startsSession},
		func(ctx context.Context, actor access.Actor, in *request[resetFields]) (*sessionReply, error) {
			return a.answerLogin(a.app.Accounts.ResetPassword(ctx, actor.WithCode(in.Body.Code), in.Body.Ticket, in.Body.Password))
		})
	route(a, operation{route: "POST /api/v1/auth/logout", id: "logOut", tag: accountsTag, summary: "End this session", duringSetup: true},
		func(ctx context.Context, actor access.Actor, _ *nothing) (*logoutReply, error) {
			return a.answerLogout(a.app.Access.LogOut(ctx, actor))
		})
}

func (a *API) profileRoutes() {
	route(a, operation{route: "GET /api/v1/me", id: "getMe", tag: accountsTag, summary: "Read the user and their workspaces"}, a.me)
	route(a, operation{route: "PATCH /api/v1/me", id: "editMe", tag: accountsTag, summary: "Change the time zone"},
		func(ctx context.Context, actor access.Actor, in *request[profileFields]) (*reply[meBody], error) {
			if in.Body.TimeZone.Set {
				user, err := a.app.Accounts.SetTimeZone(ctx, actor, in.Body.TimeZone.Value)
				if err != nil {
					return nil, err
				}
				actor.User = &user
			}
			return a.me(ctx, actor, nil)
		})
	route(a, operation{route: "POST /api/v1/me/password", id: "changePassword", tag: accountsTag, summary: "Change the password, and end the other sessions"},
		func(ctx context.Context, actor access.Actor, in *request[passwordChange]) (*nothing, error) {
			return nil, a.app.Accounts.ChangePassword(ctx, actor, in.Body.Current, in.Body.New)
		})
	route(a, operation{
		route: "DELETE /api/v1/me", id: "deleteMe", tag: accountsTag, summary: "Delete the account and its data", timeout: erasingTime,
		about: "Workspaces without other members go with it. Where there are others, one of them must be an owner who is not disabled. The only administrator is refused.",
	}, func(ctx context.Context, actor access.Actor, in *request[confirmation]) (*logoutReply, error) {
		return a.answerLogout(a.app.Accounts.Delete(ctx, actor, in.Body.Password))
	})
}

func (a *API) me(ctx context.Context, actor access.Actor, _ *nothing) (*reply[meBody], error) {
	workspaces, err := a.app.Workspaces.List(ctx, actor)
	if err != nil {
		return nil, err
	}
	return answer(meBody{User: bodyOfUser(*actor.User), Workspaces: each(workspaces, bodyOfWorkspace)}, nil)
}
