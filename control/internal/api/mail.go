package api

import (
	"context"
	"net/http"

	"waypost/control/internal/access"
)

type (
	addressFields struct {
		Email string `json:"email"`
	}
	recipientFields struct {
		Email string `json:"email,omitempty" doc:"By default your own."`
	}
	confirmationFields struct {
		Ticket string `json:"ticket" doc:"The token at the end of the mailed link."`
	}
	mailStatusBody struct {
		Server    string `json:"server,omitempty" doc:"Absent if mail is not set up."`
		From      string `json:"from,omitempty"`
		Waiting   int    `json:"waiting" doc:"Messages that are not sent yet, counted up to 100."`
		LastError string `json:"last_error,omitempty" doc:"Why the newest of them that was tried has failed."`
	}
)

func (a *API) mailRoutes() {
	const tag, needsMail = "Mail", "409 if the server sends no mail."
	route(a, operation{
		route: "POST /api/v1/auth/forgot", id: "forgotPassword", tag: tag, summary: "Mail a link that resets a password", status: http.StatusAccepted, auth: startsSession,
		about: "The answer is the same whether or not the address has an account. " + needsMail,
	}, func(ctx context.Context, actor access.Actor, in *request[addressFields]) (*nothing, error) {
		return nil, a.app.Accounts.RequestReset(ctx, actor, in.Body.Email)
	})
	route(a, operation{route: "POST /api/v1/me/confirmation", id: "requestConfirmation", tag: tag, summary: "Mail a link that confirms your address", about: needsMail, status: http.StatusAccepted},
		func(ctx context.Context, actor access.Actor, _ *nothing) (*nothing, error) {
			return nil, a.app.Accounts.RequestConfirmation(ctx, actor)
		})
	route(a, operation{route: "POST /api/v1/me/confirmation/accept", id: "confirmEmail", tag: tag, summary: "Confirm your address"},
		func(ctx context.Context, actor access.Actor, in *request[confirmationFields]) (*nothing, error) {
			return nil, a.app.Accounts.ConfirmEmail(ctx, actor, in.Body.Ticket)
		})
	route(a, operation{route: "GET /api/v1/admin/mail", id: "getMailStatus", tag: tag, summary: "Read whether mail is getting through", about: forAdmins},
		func(ctx context.Context, actor access.Actor, _ *nothing) (*reply[mailStatusBody], error) {
			status, err := a.app.Mail.Status(ctx, actor)
			return answer(mailStatusBody(status), err)
		})
	route(a, operation{
		route: "POST /api/v1/admin/mail/test", id: "sendTestMail", tag: tag, summary: "Send a test mail at once",
		about: forAdmins + " If it fails, the answer is 503 and its message names the cause. " + needsMail,
	}, func(ctx context.Context, actor access.Actor, in *optionalRequest[recipientFields]) (*nothing, error) {
		return nil, a.app.Mail.SendTest(ctx, actor, in.body().Email)
	})
}
