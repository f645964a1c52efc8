package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/conversions"
	"waypost/shared/click"
	"waypost/shared/splittest"
)

type conversionFields struct {
	ClickID string  `json:"click_id" doc:"The value of wp_id, as the destination got it."`
	Event   string  `json:"event" doc:"What happened, such as signup or purchase: up to 64 characters. Letter case matters."`
	Value   float64 `json:"value" required:"false" doc:"What it was worth, in a unit of your choice: 0 to 1,000,000,000, rounded to four decimals."`
}

type conversionBody struct {
	ClickID   string    `json:"click_id"`
	Event     string    `json:"event"`
	Value     float64   `json:"value"`
	Link      string    `json:"link" doc:"The id of the link that was clicked."`
	ClickedAt time.Time `json:"clicked_at"`
	CreatedAt time.Time `json:"created_at" doc:"When it was first reported."`
}

type conversionReply struct {
	Status int
	Body   conversionBody
}

type splitTestBody struct {
	splittest.Result
	Tracked bool `json:"track_conversions" doc:"Whether the link hands out click ids now."`
}

type keepFields struct {
	Variant int `json:"variant" doc:"The number of the variant, from 1."`
}

func (a *API) conversionRoutes() {
	route(a, operation{
		route: "POST /api/v1/conversions", id: "reportConversion", tag: "Statistics", summary: "Report what a visitor did after a click",
		about:  "A click has each event once, so a request can always be sent again. The link must be one that the caller may edit.",
		status: http.StatusCreated,
		document: func(o *huma.Operation) {
			o.Responses["200"] = &huma.Response{Description: "A repeat of this click and event, answered with the first report.", Content: jsonContent[conversionBody](a)}
		},
	}, func(ctx context.Context, actor access.Actor, in *request[conversionFields]) (*conversionReply, error) {
		c, added, err := a.app.Conversions.Report(ctx, actor, conversions.Input(in.Body))
		out := &conversionReply{Status: http.StatusOK, Body: conversionBody{
			ClickID: c.ClickID, Event: c.Event, Value: c.Value, Link: c.Click.Link,
			ClickedAt: time.UnixMilli(c.Click.UnixMilli).UTC(), CreatedAt: time.UnixMilli(c.UnixMilli).UTC(),
		}}
		if added {
			out.Status = http.StatusCreated
		}
		return out, err
	})
}

// splitTestParameters are the filters of statistics that leave all variants of one link to compare.
func splitTestParameters() []string {
	names := []string{"from", "to", "tz", "event", string(click.Trigger)}
	for _, d := range click.VisitorDimensions() {
		names = append(names, string(d))
	}
	return names
}

func (a *API) splitTestRoutes() {
	route(a, operation{
		route: "GET /api/v1/links/{id}/split-test", id: "getSplitTest", tag: "Statistics", summary: "Read which variant converts best",
		about: "Bots are left out. The ETag is the link's.", timeout: time.Minute,
		document: func(o *huma.Operation) {
			filters := huma.Operation{Responses: map[string]*huma.Response{}}
			a.documentStats(&filters)
			o.Parameters = append(o.Parameters, slices.DeleteFunc(filters.Parameters, func(p *huma.Param) bool { return !slices.Contains(splitTestParameters(), p.Name) })...)
		},
	}, func(ctx context.Context, actor access.Actor, in *ByID) (*tagged[splitTestBody], error) {
		r := exchangeOf(ctx).r
		if err := onlyParameters(r, splitTestParameters()...); err != nil {
			return nil, err
		}
		test, err := a.app.Conversions.SplitTest(ctx, actor, in.ID, r.URL.Query())
		return answerTagged(splitTestBody{test.Result, test.Tracked}, test.Revision, err)
	})
	route(a, operation{
		route: "POST /api/v1/links/{id}/split-test/keep", id: "keepVariant", tag: linksTag, summary: "End a split test, and keep one variant",
		about: "The variant's URL becomes the link's, and the variants are removed. Rules and statistics stay.",
	}, func(ctx context.Context, actor access.Actor, in *editOn[keepFields]) (*tagged[linkBody], error) {
		return answerLink(a.app.Conversions.KeepVariant(ctx, actor, in.ID, in.Body.Variant, in.IfMatch))
	})
}
