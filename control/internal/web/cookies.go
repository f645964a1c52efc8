package web

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"waypost/control/internal/caller"
)

const (
	flashCookie  = "waypost_flash"
	manageCookie = "waypost_manage"
	// workspaceCookie names the workspace that the browser was last in.
	workspaceCookie = "waypost_workspace"
	// senderCookie tells apart browsers that are not logged in, so that none gets the answer to another's form.
	senderCookie = "waypost_sender"
	// resultCookie opens the page that a form left to be shown once.
	resultCookie = "waypost_result"
	// challengeCookie holds a login that lacks only its code, and ssoCookie one that is at the provider.
	challengeCookie = "waypost_challenge"
	ssoCookie       = "waypost_sso"
	// zoneCookie is written by zone.js.
	zoneCookie = "waypost_zone"
)

// setCookie sets a cookie that is guarded as the session's is. An empty value removes it,
// and a life of 0 ends with the browser's session.
func (x *request) setCookie(name, value, path string, life time.Duration) {
	cookie := caller.Cookie(x.app.BaseURL, value)
	cookie.Name, cookie.Path = name, path
	if value != "" {
		cookie.MaxAge = int(life.Seconds())
	}
	http.SetCookie(x.w, cookie)
}

func (x *request) cookie(name string) string {
	cookie, err := x.r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// takeFlash returns the message that the last redirect left, once.
func (x *request) takeFlash() string {
	message, err := url.QueryUnescape(x.cookie(flashCookie))
	if err != nil || message == "" || x.answered {
		return ""
	}
	x.setCookie(flashCookie, "", "/", 0)
	return message
}

// chosenZone is the time zone in the user's account, or "".
func (x *request) chosenZone() string {
	if x.user.User == nil {
		return ""
	}
	return x.user.User.TimeZone
}

// zone is the reader's time zone: the one they chose, else their browser's, else UTC.
// A posted form keeps the zone in which it was opened.
func (x *request) zone() *time.Location {
	zone, _ := loadZone(cmp.Or(x.openedDigests().Get("tz"), x.chosenZone(), x.cookie(zoneCookie)))
	return zone
}
