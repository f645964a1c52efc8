package sqlite

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"waypost/shared/link"
	"waypost/shared/store"
)

const (
	// indexedPrefix is the longest start of a word that the search table indexes by itself.
	indexedPrefix = 3
	// mostCompletions bounds the terms that a longer word is spelled out into.
	mostCompletions = 24
)

// searchText is what is indexed of a link. Its workspace and tags are terms that no word can start.
func searchText(l *link.Link) string {
	terms := append(l.Terms(), workspaceTerm(l.Workspace))
	for _, tag := range l.Tags {
		terms = append(terms, tagTerm(tag))
	}
	return strings.Join(terms, " ")
}

func workspaceTerm(id string) string { return "@" + hex.EncodeToString([]byte(id)) }
func tagTerm(tag string) string      { return "#" + hex.EncodeToString([]byte(tag)) }
func quoted(term string) string      { return `"` + strings.ReplaceAll(term, `"`, `""`) + `"` }

// search reads the matches by falling place, and so stops as soon as the page is full.
func (s links) search(ctx context.Context, q store.LinkQuery) ([]store.Holder, error) {
	conditions := []string{quoted(workspaceTerm(q.Workspace))}
	if q.Tag != "" {
		conditions = append(conditions, quoted(tagTerm(q.Tag)))
	}
	for _, word := range q.Words {
		condition, err := s.startingWith(ctx, word)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	before, err := s.placeOf(ctx, q.After)
	if err != nil {
		return nil, err
	}
	match := strings.Join(conditions, " AND ")
	if q.Key != "" {
		return allRows(ctx, s.db.reader, scanHolder, `SELECT kind, body FROM keys INDEXED BY keys_by_name
			WHERE key = ? AND place < ? AND EXISTS (SELECT 1 FROM search WHERE search MATCH ? AND rowid = place)
			ORDER BY place DESC LIMIT ?`, q.Key, before, match, q.Limit)
	}
	return allRows(ctx, s.db.reader, scanHolder, `SELECT kind, body FROM search CROSS JOIN keys ON place = search.rowid
		WHERE search MATCH ? AND search.rowid < ? ORDER BY search.rowid DESC LIMIT ?`, match, before, q.Limit)
}

// startingWith returns the condition that a term starts with word. For a prefix that it has not indexed,
// FTS5 collects every match before it yields the first. So such a word is spelled out into the terms
// that complete it, whose matches are read only as far as needed.
func (s links) startingWith(ctx context.Context, word string) (string, error) {
	if utf8.RuneCountInString(word) <= indexedPrefix {
		return quoted(word) + "*", nil
	}
	completions := []string{quoted(word)}
	for term := word; len(completions) <= mostCompletions; {
		// No term holds a byte below "!", so this is a seek to the next one.
		err := s.db.reader.QueryRowContext(ctx, `SELECT term FROM search_terms WHERE term >= ? LIMIT 1`, term+"!").Scan(&term)
		if errors.Is(err, sql.ErrNoRows) || err == nil && !strings.HasPrefix(term, word) {
			return "(" + strings.Join(completions, " OR ") + ")", nil
		}
		if err != nil {
			return "", failure(err)
		}
		completions = append(completions, quoted(term))
	}
	return quoted(word) + "*", nil
}

// placeOf returns the place below which the page starts. If the last link of the page before
// is gone, that is just above the link that follows it within its millisecond.
func (s links) placeOf(ctx context.Context, after store.Position) (place int64, err error) {
	if after.ID == "" {
		return math.MaxInt64, nil
	}
	first := firstPlace(after.CreatedAt)
	err = s.db.reader.QueryRowContext(ctx, `SELECT coalesce(
		(SELECT place FROM keys WHERE id = ?1 AND created_at = ?2),
		(SELECT place + 1 FROM keys WHERE place >= ?3 AND place < ?4 AND +id < ?1 ORDER BY place DESC LIMIT 1),
		?3)`, after.ID, after.CreatedAt.UnixMilli(), first, first+placesPerMilli).Scan(&place)
	return place, failure(err)
}
