package api

import (
	"context"
	"net/http"

	"waypost/control/internal/access"
)

const signInTag = "Sign-in"

type secondFactorBody struct {
	Enabled           bool   `json:"enabled"`
	Required          bool   `json:"required" doc:"The administrators demand one of those who log in with a password."`
	RecoveryCodesLeft int    `json:"recovery_codes_left"`
	Key               string `json:"key,omitempty" doc:"While it is off: the TOTP key for the authenticator app, in base32. It holds for this session alone."`
	URI               string `json:"uri,omitempty" doc:"That key as an otpauth URI, for a QR code."`
}

type bothFactors struct {
	Password string `json:"password,omitempty" doc:"An account without a password needs a login from the last ten minutes instead."`
	Code     string `json:"code" doc:"The app's code or, once the second factor is on, a recovery code."`
}

type recoveryCodesBody struct {
	RecoveryCodes []string `json:"recovery_codes" nullable:"false" doc:"Each works once. They are shown only now."`
}

type loginPolicyBody struct {
	RequireSecondFactor bool `json:"require_second_factor" doc:"A login with a password alone can do nothing but set one up. API keys and single sign-on are not affected."`
}

func (a *API) secondFactorRoutes() {
	const path = " /api/v1/me/second-factor"
	route(a, operation{route: "GET" + path, id: "getSecondFactor", tag: signInTag, summary: "Read the state of the second factor, or the key to set one up", duringSetup: true},
		func(ctx context.Context, actor access.Actor, _ *nothing) (*reply[secondFactorBody], error) {
			status, err := a.app.SecondFactor.Status(ctx, actor)
			return answer(secondFactorBody(status), err)
		})
	route(a, operation{
		route: "POST" + path, id: "enableSecondFactor", tag: signInTag, summary: "Turn the second factor on, and end the other sessions",
		status: http.StatusCreated, duringSetup: true,
	}, func(ctx context.Context, actor access.Actor, in *request[bothFactors]) (*reply[recoveryCodesBody], error) {
		codes, err := a.app.SecondFactor.Enable(ctx, actor, in.Body.Password, in.Body.Code)
		return answer(recoveryCodesBody{codes}, err)
	})
	route(a, operation{route: "DELETE" + path, id: "disableSecondFactor", tag: signInTag, summary: "Turn the second factor off"},
		func(ctx context.Context, actor access.Actor, in *request[bothFactors]) (*nothing, error) {
			return nil, a.app.SecondFactor.Disable(ctx, actor, in.Body.Password, in.Body.Code)
		})
	route(a, operation{route: "POST" + path + "/recovery-codes", id: "replaceRecoveryCodes", tag: signInTag, summary: "Replace the recovery codes", status: http.StatusCreated},
		func(ctx context.Context, actor access.Actor, in *request[bothFactors]) (*reply[recoveryCodesBody], error) {
			codes, err := a.app.SecondFactor.ReplaceRecoveryCodes(ctx, actor, in.Body.Password, in.Body.Code)
			return answer(recoveryCodesBody{codes}, err)
		})
}

func (a *API) signInAdminRoutes() {
	const tag = "Administration"
	route(a, operation{route: "DELETE /api/v1/admin/users/{id}/second-factor", id: "resetSecondFactor", tag: tag, summary: "Remove a user's second factor, and end their sessions", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *ByID) (*nothing, error) {
			_, err := a.app.SecondFactor.Reset(ctx, actor, in.ID)
			return nil, err
		})
	route(a, operation{route: "GET /api/v1/admin/login-policy", id: "getLoginPolicy", tag: tag, summary: "Read whether a second factor is required", about: forAdmins},
		func(ctx context.Context, actor access.Actor, _ *nothing) (*reply[loginPolicyBody], error) {
			required, err := a.app.SecondFactor.Required(ctx, actor)
			return answer(loginPolicyBody{required}, err)
		})
	route(a, operation{route: "PATCH /api/v1/admin/login-policy", id: "editLoginPolicy", tag: tag, summary: "Require a second factor, or stop requiring it", about: forAdmins},
		func(ctx context.Context, actor access.Actor, in *request[loginPolicyBody]) (*reply[loginPolicyBody], error) {
			return answer(in.Body, a.app.SecondFactor.Require(ctx, actor, in.Body.RequireSecondFactor))
		})
}
