package clickhouse

import (
	"context"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"waypost/shared/click"
)

// Claim counts a link's clicks without a workspace towards one.
func (a *Analytics) Claim(ctx context.Context, claim click.Claim) error {
	return a.Move(ctx, claim.Move())
}

// Move counts a link's clicks towards another workspace. No click is rewritten: queries look the moves up.
func (a *Analytics) Move(ctx context.Context, move click.Move) error {
	return a.Restore(ctx, click.Part{Moves: []click.Move{move}})
}

// moveColumns takes the version from this process's clock, so that a write that hung cannot overrule a later one.
func moveColumns(moves []click.Move) proto.Input {
	var link, former, owner textColumn
	var version proto.ColInt64
	now := time.Now().UnixNano()
	for _, move := range moves {
		link.add(move.Link)
		former.add(move.From)
		owner.add(move.To)
		version.Append(now)
	}
	return proto.Input{{Name: "link", Data: &link}, {Name: "former", Data: &former}, {Name: "owner", Data: &owner}, {Name: "version", Data: &version}}
}

// moved is a subquery with the columns link, former and owner: the link's rows that are stored under former count towards owner.
func (a *Analytics) moved() string {
	return "(SELECT link, former, latest AS owner FROM (SELECT link, groupUniqArray(former) AS formers, argMax(owner, version) AS latest FROM " +
		a.table(movesTable) + " GROUP BY link) ARRAY JOIN formers AS former WHERE former != latest)"
}

// hasMoves reports whether a link has ever come to the workspace or left it. Asking costs less than planning a query that allows for moves.
func (a *Analytics) hasMoves(ctx context.Context, workspace string) (bool, error) {
	return a.has(ctx, movesTable, sql("former = ? OR owner = ?", workspace, workspace))
}

// ofWorkspace selects the rows of the links that a workspace has now.
func (a *Analytics) ofWorkspace(ctx context.Context, workspace string) (clause, error) {
	stored := sql("workspace = ?", workspace)
	if moved, err := a.hasMoves(ctx, workspace); !moved || err != nil {
		return stored, err
	}
	return anyOf([]clause{
		stored.and(sql("link NOT IN (SELECT link FROM "+a.moved()+" WHERE former = ?)", workspace)),
		sql("(workspace, link) IN (SELECT former, link FROM "+a.moved()+" WHERE owner = ?)", workspace),
	}), nil
}

// ofLinks selects the rows of a workspace's links, under every workspace that has had them.
// It names those one by one: a deletion runs in the background, where it must not depend on another table.
func (a *Analytics) ofLinks(ctx context.Context, workspace string, linkIDs []string) (clause, error) {
	homes, err := a.texts(ctx, sql("SELECT DISTINCT arrayJoin([former, owner]) FROM "+a.table(movesTable)+" WHERE link IN ?", linkIDs))
	return sql("workspace IN ? AND link IN ?", append(homes, "", workspace), linkIDs), err
}

// texts returns the values of a query of one column.
func (a *Analytics) texts(ctx context.Context, query clause) (all []string, err error) {
	var text string
	err = a.each(ctx, query, []any{&text}, func() error {
		all = append(all, text)
		return nil
	})
	return all, err
}
