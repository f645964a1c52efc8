// Package page holds the stylesheet, layouts and partial templates of every page that either plane serves.
// It renders to an io.Writer and gives headers as data, so it serves fasthttp and net/http alike.
//
// A package with pages of its own embeds a folder and builds a Set from it:
//
//	templates/ballot.html      a page: its text is the content of <main>
//	templates/partials/*.html  {{define}} blocks, shared by the package's pages
//	assets/*.js                scripts, served as modules to the pages that name them in Meta.Scripts
//	assets/*.css               joined into one sheet that follows the shared one
//
//	set, err := page.NewSet(page.Source{Files: files, AssetPrefix: "/_/assets/poll/"})
//	err = set.Render(w, "ballot", ballotView{Meta: page.Meta{Title: "Lunch?", Scripts: []string{"rank.js"}}})
//	err = set.Render(w, page.NoticePage, page.StatusNotice(404))
//
// Send Headers with every page, and answer requests for assets from Set.Asset, which knows the shared
// ones too. The policy in Headers forbids inline scripts and style attributes.
//
// Templates may call icon "name", number, plural N "vote" "votes" and the partials below.
//
//	{{template "input" .Form.Field "url" "Destination" | kind "url" | hint "…" | placeholder "…" | required}}
//	{{template "textarea" …}}  {{template "checkbox" …}}  {{template "select" … | option "value" "Label"}}
//	{{template "problem" .Form}}   after the fields: the error that none of them showed
//	{{once}}                       in an edge's form that posts to control, so that it acts once
//	{{template "copy" "text"}}     a copy button; "share" is a read-only field with one
//	{{template "time" .When}}      shown in the browser's time zone
//	{{template "qr" .Code}}        a qr.Code
//	{{template "bars" .Bars}}, "donut", "series", "line-chart"   the types of package chart
//
// What visitors and voters see is translated (package i18n), and rendered by Set.In:
//
//	{{t "Move %s up" .Text}}   {{tn .Voters "%d voter" "%d voters"}}   {{say .Message}} for an i18n.Message
//	{{tHTML "Voting closes %s" (partial "time" .ClosesAt)}}   where an argument is markup
//
// The files in assets name the classes that a page can use.
package page
