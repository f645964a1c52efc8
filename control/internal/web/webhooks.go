package web

import (
	"net/url"
	"slices"

	"waypost/control/internal/input"
	"waypost/control/internal/webhooks"
	"waypost/shared/page"
)

func (s *site) webhookRoutes(root string) {
	s.route(both, root+"/webhooks", member, (*request).webhooks)
	s.route(both, root+"/webhooks/{id}", member, (*request).editWebhook)
	s.route(post, root+"/webhooks/{id}/test", member, (*request).testWebhook)
	s.route(post, root+"/webhooks/{id}/delete", member, (*request).deleteWebhook)
}

// webhookForm has a checkbox for each event, under the event's name.
type webhookForm struct {
	frame
	Form *page.Form
}

func (webhookForm) Events() []string { return webhooks.Events() }

func webhookInput(f *fields) webhooks.Input {
	events := slices.DeleteFunc(webhooks.Events(), func(name string) bool { return !f.checked(name) })
	return webhooks.Input{URL: input.Set(f.text("url")), Events: input.Set(events), Disabled: input.Set(f.checked("disabled"))}
}

type webhooksView struct {
	webhookForm
	Secret   oneTimeSecret
	Webhooks []webhooks.Webhook
}

func (x *request) webhooks() (err error) {
	var view webhooksView
	view.Form = x.submit(nil, func(f *fields) error {
		hook, err := x.app.Webhooks.Create(x.ctx(), x.actor, webhookInput(f))
		view.Secret = oneTimeSecret{Title: "The signing secret", Text: hook.Secret, Note: "Your receiver verifies each delivery with it."}
		return err
	})
	if view.Webhooks, err = x.app.Webhooks.List(x.ctx(), x.actor); err != nil {
		return err
	}
	return x.show("webhooks", "Webhooks", &view)
}

type webhookView struct {
	webhookForm
	Webhook webhooks.Webhook
	Self    string
	// TestFailure is why the test event that was just sent failed. A flash message would look like a success.
	TestFailure string
}

func (x *request) editWebhook() (err error) {
	view := webhookView{Self: x.self("webhooks")}
	if view.Webhook, err = x.app.Webhooks.Get(x.ctx(), x.actor, x.r.PathValue("id")); err != nil {
		return err
	}
	if err := x.inThisWorkspace(view.Webhook.Workspace); err != nil {
		return err
	}
	for _, attempt := range view.Webhook.Attempts {
		if attempt.Message == x.r.URL.Query().Get("failed") {
			view.TestFailure = attempt.Failure
		}
	}
	stored := url.Values{"url": {view.Webhook.URL}, "disabled": {formatCheckbox(view.Webhook.Disabled)}}
	for _, name := range view.Webhook.Events {
		stored.Set(name, formatCheckbox(true))
	}
	view.Form = x.submit(stored, func(f *fields) error {
		_, err := x.app.Webhooks.Edit(x.ctx(), x.actor, view.Webhook.ID, webhookInput(f))
		return x.finish(err, view.Self, "Your changes are saved.")
	})
	return x.show("webhook", view.Webhook.Host(), &view)
}

func (x *request) testWebhook() error {
	attempt, err := x.app.Webhooks.Test(x.ctx(), x.actor, x.r.PathValue("id"))
	if attempt.Failure != "" {
		return x.finish(err, x.self("webhooks")+"?failed="+attempt.Message, "")
	}
	return x.finish(err, x.self("webhooks"), "The receiver took the test event.")
}

func (x *request) deleteWebhook() error {
	return x.finish(x.app.Webhooks.Delete(x.ctx(), x.actor, x.r.PathValue("id")), x.list("webhooks"), "The webhook is deleted.")
}
