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
	"waypost/shared/store/internal/keyrow"
)

const (
	// indexedPrefix is the longest start of a word that the search table indexes by itself.
	indexedPrefix = 3
	// mostCompletions bounds the terms that a longer word is spelled out into.
	mostCompletions = 24
)

// searchText is what is indexed of a link. Its workspace and marks are terms that no word can start.
func searchText(l *link.Link) string {
	terms := append(l.Terms(), workspaceTerm(l.Workspace))
	for _, mark := range keyrow.Marks(l) {
		terms = append(terms, markTerm(mark))
	}
	return strings.Join(terms, " ")
}

func workspaceTerm(id string) string { return "@" + hex.EncodeToString([]byte(id)) }
func markTerm(mark string) string    { return "#" + hex.EncodeToString([]byte(mark)) }
func quoted(term string) string      { return `"` + strings.ReplaceAll(term, `"`, `""`) + `"` }

// exactMatch is the condition that a link has the query's workspace and marks.
func exactMatch(q store.LinkQuery) string {
	match := quoted(workspaceTerm(q.Workspace))
	for _, mark := range keyrow.WantedMarks(q) {
		match += " AND " + quoted(markTerm(mark))
	}
	return match
}

// search reads the matches by falling place, and so stops as soon as the page is full.
func (s links) search(ctx context.Context, q store.LinkQuery) ([]store.Holder, error) {
	conditions := []string{exactMatch(q)}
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
	return allRows(ctx, s.db.reader, scanHolder, `SELECT kind, body FROM keys WHERE place IN
		(SELECT rowid FROM search WHERE search MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ? OFFSET ?) ORDER BY place DESC`, match, before, q.Limit, q.Skip)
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
