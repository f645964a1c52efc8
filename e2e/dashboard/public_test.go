package dashboard

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

func TestALinkMadeWithoutAnAccountIsManagedAndClaimed(t *testing.T) {
	inBothSetups(t, stack.Options{}, manageAndClaimLink)
}

func manageAndClaimLink(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	maker := newPerson(t, chromium, s, browser.Profile{})
	maker.open("/")
	maker.check("home")
	maker.Click("#shorten summary")
	maker.got(http.StatusBadRequest, maker.send("#shorten", "url", "example.com/a", "alias", "api"))
	maker.Expect("#alias-note", "api")
	maker.check("home-refused")
	maker.submit("#shorten", "alias", "mine", "expires_in", "24h")
	maker.Expect("#sharing figcaption", "--base-url")
	maker.check("link-manage")
	maker.Click("#sharing [data-copy]")
	maker.Expect("#sharing [data-copy]", "Copied")
	private := maker.Value("#private input")
	_, token, _ := strings.Cut(private, "?token=")

	other := newPerson(t, chromium, s, browser.Profile{NoScript: true})
	other.got(http.StatusNotFound, other.Visit(maker.URL()))
	other.got(http.StatusOK, other.Visit(private))
	other.got(http.StatusNotFound, other.Visit(private+"x"))
	other.got(http.StatusOK, other.Visit(maker.URL()))
	other.submit("#link-form", "url", "example.com/b")
	stack.Must(t, s.Client().Get(t, "/mine").Leads("https://example.com/b"))
	if strings.Contains(maker.URL()+other.URL()+s.Control.Output(), token) {
		t.Error("the manage token is in an address bar or the log")
	}

	maker.press(`#private a[href^="/app/login"]`)
	maker.check("login")
	maker.press(`main a[href^="/app/signup"]`)
	maker.check("signup")
	maker.submit("#credentials", "email", "maker@example.com", "password", stack.Password)
	maker.press("#private form button")
	maker.Expect(".layout-app h1", "/mine")
	maker.got(http.StatusNotFound, maker.Visit(private))
	maker.check("notice")
}

const pasteOptions = `(() => {
	const clipboardData = new DataTransfer();
	clipboardData.setData("text", "Pizza\r\n\r\nSushi\r\nTacos\r\n");
	return document.querySelector(".option-row input").dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
})()`

func TestAPollIsMadeInTheBrowsersTimeZoneAndManaged(t *testing.T) {
	inBothSetups(t, stack.Options{ControlFlags: []string{"--link-ttl=0"}}, makeAndManagePoll)
}

func makeAndManagePoll(t *testing.T, s *stack.Stack, chromium *browser.Browser) {
	maker := newPerson(t, chromium, s, browser.Profile{TimeZone: "Asia/Tokyo"})
	maker.open("/create")
	maker.check("poll-new")
	maker.got(http.StatusBadRequest, maker.send("#new-poll", "title", markup))
	maker.Expect("#option-editor .error", "options")
	browser.Eval[bool](maker.Tab, pasteOptions)
	maker.Click(`[aria-label="Remove option 2"]`)
	maker.Click("#add-option")
	maker.Fill(".option-row:last-child input", markup)
	maker.check("poll-new-refused")
	maker.submit("#new-poll", "closes_at", "2099-01-31T17:00", "one_vote_per", "invite")

	type summary struct {
		Options  []string `json:"options"`
		ClosesAt string   `json:"closes_at"`
	}
	id := strings.TrimPrefix(maker.Value("#sharing input"), s.URL+"/")
	_, token, _ := strings.Cut(maker.Value("#private input"), "?token=")
	made := stack.Decode[summary](t, s.Client().As(token).Get(t, "/api/v1/polls/"+id).Expect(t, http.StatusOK))
	if made.ClosesAt != "2099-01-31T08:00:00Z" || strings.Join(made.Options, "|") != "Pizza|Tacos|"+markup {
		t.Errorf("the poll is %+v", made)
	}

	maker.submit("#invites", "count", "3")
	if links := strings.Fields(maker.Value("#invites textarea")); len(links) != 3 {
		t.Errorf("invitations: %q", links)
	}
	maker.Click("#edit summary")
	maker.check("poll-manage")
	maker.submit("#edit form", "title", "Lunch?")
	maker.Expect("h1", "Lunch?")
	maker.confirm("/close")
	maker.Expect(".badge", "Closed")
	maker.confirm("/delete")
	s.Client().As(token).Get(t, "/api/v1/polls/"+id).Expect(t, http.StatusNotFound)
}

func TestThePublicFormsObeyTheServersSettings(t *testing.T) {
	t.Parallel()
	stranger := stack.Start(t, stack.Options{Flags: []string{"--anonymous=none", "--signup=invite"}}).Client()
	for path, form := range map[string]string{"/": `id="shorten"`, "/app/signup": `id="credentials"`} {
		if strings.Contains(stranger.Get(t, path).Expect(t, http.StatusOK).Body, form) {
			t.Errorf("%s offers a form that would be refused", path)
		}
	}
	stranger.Get(t, "/create").Expect(t, http.StatusSeeOther)
	stranger.Post(t, "/_/shorten", "url=example.com").Expect(t, http.StatusUnauthorized)
	stranger.Post(t, "/create", "title=Lunch&options=a%0Ab").Expect(t, http.StatusUnauthorized)
	stranger.Post(t, "/app/signup", "email=a@example.com&password=quince+harbour+lantern").Expect(t, http.StatusForbidden)
}
