package mongodb

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// keyDocument is a link or a poll in the keys collection. Its _id is MongoDB's
// own, since that can never change, and a name can pass from one link to another.
type keyDocument struct {
	Key       string      `bson:"key"`
	Domain    string      `bson:"domain"`
	Kind      keyrow.Kind `bson:"kind"`
	ID        string      `bson:"id"`
	Revision  int64       `bson:"revision"`
	Workspace string      `bson:"workspace"`
	Place     string      `bson:"place"`
	ReleaseAt time.Time   `bson:"release_at,omitempty"`
	Fold      string      `bson:"fold,omitempty"`
	// Terms is indexed, and holds the marks too. Words is the same words, each after a space: a search
	// tests that, and so leaves the planner no choice of which condition to look up in the index.
	Terms []string `bson:"terms,omitempty"`
	Words string   `bson:"words,omitempty"`
	// Sketch stands beside each term in the index, and tells which other terms the link cannot have.
	Sketch sketch   `bson:",inline"`
	Body   bson.Raw `bson:"body"`
}

func documentOf(row keyrow.Row) (keyDocument, error) {
	d := indexedFields(row)
	body, err := row.Body()
	if err == nil {
		d.Body, err = fromJSON(body)
	}
	return d, err
}

// indexedFields returns a row's document without its body.
func indexedFields(row keyrow.Row) keyDocument {
	d := keyDocument{
		Key: row.Key, Domain: row.Domain, Kind: row.Kind, ID: row.ID, Revision: row.Revision, Workspace: row.Workspace,
		Place: placeOf(store.Position{CreatedAt: row.CreatedAt, ID: row.ID}), ReleaseAt: row.ReleaseAt, Fold: row.Fold(),
	}
	if row.Kind == keyrow.Link {
		words := row.Link.Terms()
		d.Terms, d.Words = slices.Concat(words, keyrow.Marks(row.Link)), " "+strings.Join(words, " ")
		for _, tag := range row.Link.Tags {
			words = append(words, keyrow.TagMark(tag))
		}
		d.Sketch = sketchOf(words)
	}
	return d
}

// placeOf returns one value that sorts by time and then by id, so that a page is one range of an index.
func placeOf(p store.Position) string {
	const beforeYearZero = 1 << 46 // milliseconds before 1970
	return fmt.Sprintf("%013x%s", p.CreatedAt.UnixMilli()+beforeYearZero, p.ID)
}

// holdersIn decodes the documents that a query found, and passes err on.
func holdersIn(documents []keyDocument, err error) ([]store.Holder, error) {
	if err != nil {
		return nil, err
	}
	holders := make([]store.Holder, len(documents))
	var body []byte
	for i, d := range documents {
		if body, err = appendJSON(body[:0], d.Body); err != nil {
			return nil, err
		}
		if holders[i], err = keyrow.Decode(d.Kind, body); err != nil {
			return nil, err
		}
	}
	return holders, nil
}

// fromJSON makes a sub-document of a JSON object, so a value has the same fields here as in SQLite and in a backup.
func fromJSON(object []byte) (document bson.Raw, err error) {
	if err := bson.UnmarshalExtJSON(object, false, &document); err != nil {
		return nil, fmt.Errorf("encoding a document: %w", err)
	}
	return document, nil
}
