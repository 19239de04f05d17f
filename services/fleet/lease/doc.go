// Package lease spreads the channels over the replicas of a stage, so that one replica works on each.
//
// A lease is taken by compare-and-swap in a key-value bucket (entry.go), and stays good while its holder's beats are
// heard (roster.go). Beats are core NATS, so no lease moves merely because JetStream is full or has no leader. From the
// beats every replica works out the same plan (plan.go), and does its own part: keeper.go decides, and channel.go runs
// one channel's job. Package bus keeps a replica that has lost a lease from publishing over its successor.
package lease
