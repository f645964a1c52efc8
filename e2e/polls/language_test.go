package polls

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
	"waypost/shared/fault"
)

func pagesFollowAcceptLanguage(t *testing.T, s *stack.Stack, admin stack.Client) {
	p, hidden := create(t, s.Client(), `"max_choices": 2`), create(t, s.Client(), `"show_results": "owner"`)
	plain, locked := admin.Shorten(t, `{"url": "example.com"}`), admin.Shorten(t, `{"url": "example.com", "password": "open sesame 42"}`)
	visitor := s.Client().With("Accept", "text/html").With("Content-Type", "application/x-www-form-urlencoded")
	for _, c := range []struct{ language, path, form, want string }{
		{"de", "/", "", "Kurzlinks und Live-Umfragen"},
		{"fr", "/_/join?code=x", "", "code"},
		{"es", "/" + p.ID, "", "Elige de 1 a 2 opciones."},
		{"ru", "/" + p.ID, "option=0&option=1&option=2", "Этот голос не учтён. Выберите от 1 до 2 вариантов. Выбрано: 3."},
		{"fr", "/" + p.ID + "/results", "", "Pas encore de votes"},
		{"ja", "/" + p.ID + "/present", "", "全画面表示"},
		{"zh", "/" + hidden.ID + "/results", "", "仅向其所有者显示"},
		{"pt", "/Missing/results", "", "Esta enquete terminou"},
		{"de", "/no-such-key", "", "Hier ist nichts"},
		{"ru", "/no-such-key", "", "Здесь ничего нет"},
		{"en", "/no-such-key", "", "Nothing here"},
		{"es", "/_/no-such-page", "", "Aquí no hay nada"},
		{"fr", plain.Path() + "+", "", "Où mène ce lien"},
		{"de", locked.Path(), "password=wrong", "nicht das Passwort"},
		{"pt", "/_/report", "key=" + plain.Key + "&reason=", "até 1.000 caracteres"},
		{"ja", "/_/reported", "", "管理者に届きました"},
	} {
		method := http.MethodGet
		if c.form != "" {
			method = http.MethodPost
		}
		r := visitor.With("Accept-Language", "xx, "+c.language+"-ZZ;q=0.9").Do(t, method, c.path, c.form)
		if body := r.Body; !strings.Contains(body, c.want) || !strings.Contains(body, `<html lang="`+c.language+`">`) || strings.Contains(body, "%!") {
			t.Errorf("%s in %s lacks %q:\n%s", c.path, c.language, c.want, body)
		}
		if r.Header.Get("Vary") != "Accept-Language" || r.Header.Get("Content-Language") != c.language {
			t.Errorf("%s in %s has the headers %v", c.path, c.language, r.Header)
		}
	}
	german := s.Client().With("Accept-Language", "de")
	if vary := german.Get(t, plain.Path()).Expect(t, http.StatusFound).Header.Get("Vary"); vary != "" {
		t.Errorf("a redirect varies by %s", vary)
	}
	if got := stack.Decode[fault.Error](t, p.vote(t, german, "0, 1, 2")).Message; got != "Choose 1 to 2 options. You chose 3." {
		t.Errorf("the API says %q", got)
	}
	if body := german.Get(t, "/app/login").Body; !strings.Contains(body, `<html lang="en">`) || strings.Contains(body, "Anmelden") {
		t.Errorf("the dashboard is not in English:\n%s", body)
	}
}

func scriptsSpeakThePagesLanguage(t *testing.T, b *browser.Browser, s *stack.Stack, audit func(*browser.Tab, string)) {
	p := create(t, s.Client(), `"kind": "ranked", "options": ["Go", "$& {place}", "Zig"], "closes_at": `+inSeconds(3600))
	open := func(language string) *browser.Tab {
		return b.Open(t, browser.Profile{UserAgent: "Mozilla/5.0 AppleWebKit/537.36 Chrome/140.0.0.0", Languages: language})
	}
	german, russian := open("de-AT"), open("ru")
	russian.Visit(p.PageURL + "/results")
	german.Visit(p.PageURL)
	german.Click(`li:nth-child(2) [data-move=in]`)
	german.Expect("#announcer", "$& {place} ist auf Platz 1.")
	audit(german, "poll-ballot-de")
	german.Follow("#vote")
	german.Expect(".tally-basis", "1 Person")
	p.vote(t, s.Client(), "0")
	// One state reaches each viewer's stream in their own language.
	russian.Expect(".tally-basis", "2 участника")
	german.Expect(".tally-basis", "2 Personen")
	audit(russian, "poll-results-ru")
	russian.Visit(s.URL)
	russian.Expect("h1", "Короткие ссылки")
	audit(russian, "home-ru")
}
