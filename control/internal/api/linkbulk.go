package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/caller"
	"waypost/control/internal/links"
	"waypost/shared/fault"
)

const bulkBytes = 16 << 20

type (
	bulkBody[T any] struct {
		Items []T `json:"items" nullable:"false" doc:"Up to 1,000."`
	}
	// LinkFields is embedded under an exported name, without which huma would not see its fields.
	LinkFields = linkFields
	linkChange struct {
		ID string `json:"id"`
		LinkFields
	}
	linkID struct {
		ID string `json:"id"`
	}
	linkMove struct {
		ID        string `json:"id"`
		Workspace string `json:"workspace" doc:"The id of the workspace that gets the link."`
	}
	outcomeBody struct {
		Status int          `json:"status" doc:"What the request for this one item would have answered."`
		Link   *linkBody    `json:"link,omitempty"`
		Error  *fault.Error `json:"error,omitempty"`
	}
)

func (a *API) bulkRoutes() {
	bulkRoute(a, operation{route: "POST /api/v1/links/bulk", id: "createLinks", summary: "Create many links"},
		http.StatusCreated, (*linkFields).input, a.app.Links.CreateMany)
	bulkRoute(a, operation{route: "PATCH /api/v1/links/bulk", id: "editLinks", summary: "Edit many links"},
		http.StatusOK, func(c *linkChange, text []byte) (links.Edit, error) {
			in, err := c.input(text)
			return links.Edit{ID: c.ID, Input: in}, err
		}, a.app.Links.EditMany)
	bulkRoute(a, operation{route: "POST /api/v1/links/bulk-move", id: "moveLinks", summary: "Move many links to other workspaces"},
		http.StatusOK, func(m *linkMove, _ []byte) (links.Move, error) { return links.Move(*m), nil }, a.app.Links.MoveMany)
	bulkRoute(a, operation{route: "POST /api/v1/links/bulk-delete", id: "deleteLinks", summary: "Delete many links"},
		http.StatusNoContent, func(l *linkID, _ []byte) (string, error) { return l.ID, nil }, a.app.Links.DeleteMany)
}

// bulkRoute serves a list of items of type T, each of which succeeds or fails by itself.
func bulkRoute[T, In any](a *API, op operation, success int, input func(item *T, text []byte) (In, error), run func(context.Context, access.Actor, []In) ([]links.Result, error)) {
	op.tag, op.status, op.inWorkspace, op.maxBody, op.timeout = linksTag, http.StatusOK, true, bulkBytes, 5*time.Minute
	op.about = "An item that fails does not stop the others. The answer has one outcome for each, in order."
	op.document = func(o *huma.Operation) {
		o.RequestBody = &huma.RequestBody{Required: true, Content: jsonContent[bulkBody[T]](a)}
		o.Responses["200"] = &huma.Response{Description: "The outcomes.", Content: jsonContent[bulkBody[outcomeBody]](a)}
	}
	schemas := a.huma.OpenAPI().Components.Schemas
	schema := schemas.Schema(reflect.TypeFor[T](), true, "")

	rawRoute(a, op, func(w http.ResponseWriter, r *http.Request, actor access.Actor, _ *nothing) error {
		items, err := readItems(r, actor)
		if err != nil {
			return err
		}
		outcomes := make([]outcomeBody, len(items))
		var inputs []In
		var places []int
		for i, text := range items {
			var item T
			var in In
			if err = decodeItem(schemas, schema, text, &item); err == nil {
				in, err = input(&item, text)
			}
			if err != nil {
				outcomes[i] = outcomeOf(r, success, links.Result{Err: err})
			} else {
				inputs, places = append(inputs, in), append(places, i)
			}
		}
		results, err := run(r.Context(), actor, inputs)
		if err != nil {
			return err
		}
		for n, i := range places {
			outcomes[i] = outcomeOf(r, success, results[n])
		}
		w.Header().Set("Content-Type", jsonType)
		return writeJSON(w, bulkBody[outcomeBody]{outcomes})
	})
}

// readItems leaves the items as text, so that a body of millions of tiny ones is refused before it takes memory.
func readItems(r *http.Request, actor access.Actor) ([]json.RawMessage, error) {
	if err := links.CheckBulk(actor, 0); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, unreadable(err)
	}
	if text, err = asJSON(text, jsonType, false); err != nil {
		return nil, err
	}
	var body struct {
		// What does not fit an array is skipped.
		Items *[links.MaxBulk + 1]json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(text, &body); err != nil || body.Items == nil {
		return nil, fault.Invalid("items", `The body must be an object with a list: {"items": [...]}.`)
	}
	items := slices.DeleteFunc(body.Items[:], func(item json.RawMessage) bool { return item == nil })
	return items, links.CheckBulk(actor, len(items))
}

// decodeItem checks an item as huma would check it as a request's body.
func decodeItem[T any](schemas huma.Registry, schema *huma.Schema, text []byte, item *T) error {
	if len(text) > usualBody {
		return tooLarge(usualBody)
	}
	var loose any
	if err := json.Unmarshal(text, &loose); err != nil {
		return invalidInput(nil)
	}
	var found huma.ValidateResult
	huma.Validate(schemas, schema, huma.NewPathBuffer([]byte("item"), len("item")), huma.ModeWriteToServer, loose, &found)
	if detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(found.Errors...)); ok {
		return invalidInput(detail)
	}
	if err := readJSON(text, item); err != nil {
		return invalidInput(&huma.ErrorDetail{Message: err.Error()})
	}
	return nil
}

func outcomeOf(r *http.Request, success int, result links.Result) outcomeBody {
	switch {
	case result.Err != nil:
		shown := caller.Fault(r, result.Err)
		return outcomeBody{Status: shown.Code.Status(), Error: shown}
	case success == http.StatusNoContent:
		return outcomeBody{Status: success}
	case result.Link.Reused:
		success = http.StatusOK
	}
	return outcomeBody{Status: success, Link: new(bodyOfLink(result.Link))}
}
