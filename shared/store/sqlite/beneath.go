package sqlite

import (
	"context"

	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

const selectBeneath = `SELECT kind, body FROM keys WHERE place IN (
	SELECT place FROM keys INDEXED BY keys_by_name WHERE key >= ?1 AND key < ?2 AND domain = ?7 AND workspace != ?8
	UNION ALL SELECT place FROM keys INDEXED BY keys_by_name WHERE ?3 != ?1 AND key >= ?3 AND key < ?4 AND domain = ?7 AND workspace != ?8
	UNION ALL SELECT place FROM keys INDEXED BY keys_by_fold WHERE fold >= ?5 AND fold < ?6 AND workspace != ?8
	LIMIT 2 * ?9) LIMIT ?9` // a row can be found by its key and by its fold

func (k keys) Beneath(ctx context.Context, names []link.Name, except string, limit int) (found []store.Holder, _ error) {
	for i := 0; i < len(names) && len(found) < limit; i++ {
		keys, folds := keyrow.Beneath(names[i])
		holders, err := allRows(ctx, k.db.reader, scanHolder, selectBeneath,
			keys[0].From, keys[0].To, keys[1].From, keys[1].To, folds.From, folds.To, names[i].Domain, except, limit-len(found))
		if err != nil {
			return nil, err
		}
		found = append(found, holders...)
	}
	return found, nil
}
