package shlink

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"waypost/control/internal/links"
	"waypost/control/internal/stats"
	"waypost/shared/account"
	"waypost/shared/fault"
)

// maxTags is how many tags one request may name.
const maxTags = 100

type tagInfo struct {
	Tag            string   `json:"tag"`
	ShortURLsCount int64    `json:"shortUrlsCount"`
	VisitsSummary  *summary `json:"visitsSummary"`
}

// spellTags writes tags as Shlink stores them, in lower case and with hyphens. One that the workspace has in the typed form keeps it.
func (q *request) spellTags(typed []string) ([]string, error) {
	if len(typed) > maxTags {
		return nil, fault.Invalid("tags", "Name at most %d tags.", maxTags)
	}
	var tags []string
	for _, tag := range typed {
		tag = strings.TrimSpace(tag)
		if spelled := strings.ReplaceAll(strings.ToLower(tag), " ", "-"); spelled != tag {
			if n, err := q.app.Links.CountTagged(q.ctx, q.Actor, tag); err != nil {
				return nil, err
			} else if n == 0 {
				tag = spelled
			}
		}
		if tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

func (q *request) listTags() error {
	p, tags, total, err := q.tags(false)
	if err != nil {
		return err
	}
	return answerIn(q, "tags", pageOf(p, tags, total, func(t links.Tag) string { return t.Name }))
}

func (q *request) tagStats() error {
	p, tags, total, err := q.tags(true)
	if err != nil {
		return err
	}
	summaries := q.summaries()
	return answerIn(q, "tags", pageOf(p, tags, total, func(t links.Tag) tagInfo {
		return tagInfo{t.Name, t.Links, summaries.of(t.Clicks, stats.ClickFilter{Tag: t.Name})}
	}))
}

// tags returns the page of tags that the query asks for.
func (q *request) tags(withClicks bool) (p page, tags []links.Tag, total int64, err error) {
	p = q.query.page(everything)
	search := strings.ToLower(q.query.text("searchTerm").Value)
	field, descending := q.query.order("tag", "shortUrlsCount", "visits")
	if err := q.query.err(); err != nil {
		return p, nil, 0, err
	}
	if tags, err = q.app.Links.AllTags(q.ctx, q.Actor, withClicks || field == "visits"); err != nil {
		return p, nil, 0, err
	}
	tags = slices.DeleteFunc(tags, func(t links.Tag) bool { return !strings.Contains(strings.ToLower(t.Name), search) })
	slices.SortStableFunc(tags, func(a, b links.Tag) int {
		if descending {
			a, b = b, a
		}
		switch field {
		case "shortUrlsCount":
			return cmp.Compare(a.Links, b.Links)
		case "visits":
			return cmp.Compare(a.Clicks, b.Clicks)
		}
		return strings.Compare(a.Name, b.Name)
	})
	rest := tags[min(p.offset(), len(tags)):]
	return p, rest[:min(int(p.size), len(rest))], int64(len(tags)), nil
}

func (q *request) renameTag() error {
	oldName, newName := q.body.required("oldName"), strings.TrimSpace(q.body.required("newName"))
	if err := q.body.err(); err != nil {
		return err
	}
	if !q.Can(account.Editor) {
		return tagsForbidden("rename")
	}
	if err := q.needTag(oldName); err != nil || newName == oldName {
		return q.answerEmpty(err)
	}
	// Waypost would merge the two.
	if n, err := q.app.Links.CountTagged(q.ctx, q.Actor, newName); err != nil {
		return err
	} else if n > 0 {
		return tagConflict(oldName, newName)
	}
	done, err := q.app.Links.RenameTag(q.ctx, q.Actor, oldName, newName)
	return q.answerTagChange(done, err)
}

func (q *request) deleteTags() error {
	tags := q.query.list("tags").Value
	if len(tags) > maxTags {
		q.query.refuse("tags", "Name at most %d tags.", maxTags)
	}
	if err := q.query.err(); err != nil {
		return err
	}
	if !q.Can(account.Editor) {
		return tagsForbidden("delete")
	}
	allDone := true
	for _, tag := range tags {
		done, err := q.app.Links.RemoveTag(q.ctx, q.Actor, tag)
		if fault.Is(err, fault.NotFound) {
			continue
		} else if err != nil {
			return err
		}
		allDone = allDone && done
	}
	return q.answerTagChange(allDone, nil)
}

// answerTagChange sends 202 in place of 204 while a change to many links goes on in the background.
func (q *request) answerTagChange(done bool, err error) error {
	if err == nil && !done {
		q.w.WriteHeader(http.StatusAccepted)
		return nil
	}
	return q.answerEmpty(err)
}

func (q *request) needTag(tag string) error {
	n, err := q.app.Links.CountTagged(q.ctx, q.Actor, tag)
	if err == nil && n == 0 {
		return tagNotFound(tag)
	}
	return err
}
