package web

import (
	"fmt"
	"strconv"

	"waypost/control/internal/conversions"
	"waypost/control/internal/input"
	"waypost/control/internal/web/statsview"
	"waypost/shared/splittest"
)

type splitTestView struct {
	conversions.SplitTest
	Rows  []statsview.Variant
	Badge badge
}

func (x *request) splitTest() (*splitTestView, error) {
	parameters, err := x.selection().Parameters(x.app.Clock())
	if err != nil {
		return nil, err
	}
	test, err := x.app.Conversions.SplitTest(x.ctx(), x.actor, x.r.PathValue("id"), parameters)
	view := &splitTestView{SplitTest: test, Rows: statsview.Variants(test.Result)}
	switch test.Verdict {
	case splittest.TooEarly:
		view.Badge = badge{"Too early to tell", "warning"}
	case splittest.NoDifference:
		view.Badge = badge{"No clear winner", ""}
	case splittest.Decided:
		view.Badge = badge{"Variant " + strconv.Itoa(test.Winner) + " wins", "good"}
	}
	return view, err
}

// keepVariant ends a split test. The revision is that of the link whose variants the page showed.
func (x *request) keepVariant() error {
	// What is not a number is refused as the variant 0, or as a revision that has passed.
	number, _ := strconv.Atoi(x.r.URL.Query().Get("variant"))
	revision, _ := strconv.ParseInt(x.r.URL.Query().Get("revision"), 10, 64)
	kept, err := x.app.Conversions.KeepVariant(x.ctx(), x.actor, x.r.PathValue("id"), number, input.IfMatch(input.ETag(revision)))
	return x.finish(err, x.self("links"), fmt.Sprintf("The split test has ended. The link now leads to %.200s", kept.URL))
}
