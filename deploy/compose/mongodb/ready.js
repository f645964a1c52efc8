// The health check. On its first rounds it also forms the replica set and adds the edge's read-only user.
db.auth("root", process.env.MONGO_INITDB_ROOT_PASSWORD);
if (!db.hello().setName) {
  rs.initiate({ _id: "waypost", members: [{ _id: 0, host: "mongodb:27017" }] });
}
if (!db.hello().isWritablePrimary) {
  quit(1);
}
if (!db.getRole("waypostEdge")) {
  const collections = ["format", "keys", "domains", "blocked_hosts", "visit_counts", "tally_copies", "poll_invites", "certificates"];
  const privileges = collections.map((collection) => ({ actions: ["find"], resource: { db: "waypost", collection } }));
  db.createRole({ role: "waypostEdge", roles: [], privileges });
}
if (!db.getUser("edge")) {
  db.createUser({ user: "edge", pwd: process.env.MONGO_EDGE_PASSWORD, roles: ["waypostEdge"] });
}
