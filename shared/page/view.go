package page

import (
	"net/http"

	"waypost/shared/i18n"
)

// Layout is the frame around a page's content.
type Layout string

const (
	// Public is a small header above a centred column.
	Public Layout = ""
	// App puts the block "navigation", which the set must define, beside a wide column.
	App Layout = "app"
	// Bare is the content alone, for a projector or another site's frame.
	Bare Layout = "bare"
)

// Meta is what the layout needs to know. Every view embeds it.
type Meta struct {
	Layout Layout
	// Title and Description also fill the Open Graph tags, as does URL, the page's public address.
	Title, Description, URL string
	// Indexed lets search engines list the page.
	Indexed bool
	// Scripts are file names in the set's assets.
	Scripts []string
	// ServerTime is when the page was made, in Unix milliseconds. Only countdown.js needs it.
	ServerTime int64
	// Menu holds the links in the header of the public layout.
	Menu []Action
}

// Document gives the layout the Meta of a view, whose own fields may hide those of Meta.
func (m Meta) Document() Meta { return m }

// View is the data of a page: a struct that embeds Meta.
type View interface{ Document() Meta }

// Action is a link that is shown as a button or in a menu.
type Action struct{ Label, URL string }

// NoticePage is the name of the page that shows a Notice. Every Set has it.
const NoticePage = "notice"

// Notice is a page that says one thing, such as an error. Its heading is Meta.Title.
type Notice struct {
	Meta
	// Status is shown above the heading when it is that of an error.
	Status  int
	Message string
	// Action is left out when its URL is empty.
	Action Action
}

// NewNotice returns a notice without an action.
func NewNotice(status int, title, message string) Notice {
	return Notice{Meta: Meta{Title: title}, Status: status, Message: message}
}

// StatusNotice returns the usual words for an error status.
func StatusNotice(status int) Notice { return StatusNoticeIn(i18n.English, status) }

// StatusNoticeIn is StatusNotice in a language.
func StatusNoticeIn(l i18n.Language, status int) Notice {
	switch status {
	case http.StatusForbidden:
		return NewNotice(status, l.T("Not allowed"), l.T("You do not have permission to do this."))
	case http.StatusNotFound:
		return NewNotice(status, l.T("Nothing here"), l.T("Check the address for a typing mistake. Capital letters matter."))
	case http.StatusRequestTimeout:
		return NewNotice(status, l.T("That took too long"), l.T("The form arrived too slowly. Go back and send it again."))
	case http.StatusGone:
		return NewNotice(status, l.T("This link has ended"), l.T("It has expired, reached its limit or been turned off."))
	case http.StatusTooManyRequests:
		return NewNotice(status, l.T("Too many attempts"), l.T("Wait a moment, then try again."))
	case http.StatusServiceUnavailable:
		return NewNotice(status, l.T("Back in a moment"), l.T("The service cannot answer right now. Try again shortly."))
	}
	if status >= http.StatusInternalServerError {
		return NewNotice(status, l.T("Something went wrong"), l.T("The fault is on our side. Try again shortly."))
	}
	return NewNotice(status, l.T("That did not work"), l.T("The request could not be understood."))
}
