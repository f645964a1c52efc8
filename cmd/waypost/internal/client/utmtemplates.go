package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"waypost/shared/account"
	"waypost/shared/fault"
)

const templatesPath = "/utm-templates"

// UTMTemplates visits the workspace's templates, which are one page.
func (c *Client) UTMTemplates(ctx context.Context, visit Visit[account.UTMTemplate]) (bool, error) {
	return list(ctx, c, templatesPath, url.Values{}, 0, visit)
}

// FindUTMTemplate returns the template with the name, in any letter case, or the id.
func (c *Client) FindUTMTemplate(ctx context.Context, ref string) (found account.UTMTemplate, _ error) {
	_, err := c.UTMTemplates(ctx, func(templates []Answer[account.UTMTemplate]) error {
		for _, t := range templates {
			if strings.EqualFold(t.Value.Name, strings.TrimSpace(ref)) || t.Value.ID == ref {
				found = t.Value
			}
		}
		return nil
	})
	if err == nil && found.ID == "" {
		err = fault.New(fault.NotFound, "No UTM template in this workspace has the name or id %q.", ref)
	}
	return found, err
}

// SaveUTMTemplate changes the given fields of the template with the id or, without one, makes a template of them.
func (c *Client) SaveUTMTemplate(ctx context.Context, id string, fields json.RawMessage) (Answer[account.UTMTemplate], error) {
	if id == "" {
		return call[account.UTMTemplate](ctx, c, withJSON(http.MethodPost, templatesPath, fields))
	}
	return call[account.UTMTemplate](ctx, c, withJSON(http.MethodPatch, templatesPath+"/"+url.PathEscape(id), fields))
}

// DeleteUTMTemplate deletes a template.
func (c *Client) DeleteUTMTemplate(ctx context.Context, id string) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: templatesPath + "/" + url.PathEscape(id)})
	return err
}
