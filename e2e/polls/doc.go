// Package polls tests polls on the built programs: the API, the pages in a browser, and votes through failures.
package polls
