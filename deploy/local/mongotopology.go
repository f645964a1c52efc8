package local

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"waypost/deploy/local/tool"
)

// StartMongoReplicaSet starts a replica set of three members.
func StartMongoReplicaSet(ctx context.Context, o Options) (*Topology, error) {
	t := &Topology{isPrimary: isMongoPrimary}
	return t.assembled(t.startReplicaSet(ctx, o))
}

func (t *Topology) startReplicaSet(ctx context.Context, o Options) (err error) {
	t.Members, err = startEach(o, "member", 3, func(o Options, _ int) (*Engine, error) {
		e, err := newMongod(ctx, o, replicaSetName)
		if err != nil {
			return nil, err
		}
		return e.started(ctx)
	})
	if err != nil {
		return err
	}
	t.URL = "mongodb://" + strings.Join(addresses(t.Members), ",") + "/?replicaSet=" + replicaSetName
	if err := initiate(ctx, replicaSetName, t.Members...); err != nil {
		return err
	}
	if _, err := t.Primary(ctx); err != nil {
		return err
	}
	return t.Members[0].Await(ctx, t.allVote)
}

// allVote passes once no member is newly added. Until then only the first one votes, and the set cannot lose it.
func (t *Topology) allVote(ctx context.Context) error {
	var status struct {
		Voters int `bson:"votingMembersCount"`
	}
	if err := mongoCommand(ctx, t.Members[0], bson.D{{Key: "replSetGetStatus", Value: 1}}).Decode(&status); err != nil {
		return err
	}
	if status.Voters < len(t.Members) {
		return fmt.Errorf("only %d members vote", status.Voters)
	}
	return nil
}

// StartMongoSharded starts mongos in front of two shards of one member each.
func StartMongoSharded(ctx context.Context, o Options) (*Topology, error) {
	t := &Topology{isPrimary: isMongoPrimary}
	return t.assembled(t.startSharded(ctx, o))
}

func (t *Topology) startSharded(ctx context.Context, o Options) error {
	set := func(i int) string { return "set" + strconv.Itoa(i) }
	roles := []string{"--shardsvr", "--shardsvr", "--configsvr"}
	servers, err := startEach(o, "set", len(roles), func(o Options, i int) (*Engine, error) {
		return startLoneMember(ctx, o, set(i), roles[i])
	})
	t.Members, t.Helpers = servers[:2], servers[2:]
	if err != nil {
		return err
	}
	routers, err := startEach(o, "router", 1, func(o Options, _ int) (*Engine, error) {
		e, err := newMongoServer(ctx, o, tool.Mongos())
		if err != nil {
			return nil, err
		}
		e.argv = append(e.argv, "--configdb", set(2)+"/"+servers[2].Addr,
			"--setParameter", "mongosShutdownTimeoutMillisForSignaledShutdown=0")
		return e.started(ctx)
	})
	if err != nil {
		return err
	}
	t.Helpers, t.URL = append(t.Helpers, routers...), "mongodb://"+routers[0].Addr+"/"
	for i, shard := range t.Members {
		if err := mongoCommand(ctx, routers[0], bson.D{{Key: "addShard", Value: set(i) + "/" + shard.Addr}}).Err(); err != nil {
			return err
		}
	}
	return nil
}
