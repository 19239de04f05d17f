package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/test/fleettest"
)

// killLeader kills the server that leads both JetStream and the record.
func killLeader(t *trial) {
	leader, connection := t.nats.Leader(t, ""), t.connect()
	await(t.T, leader.Name+" to lead the record", func() bool {
		if t.nats.Leader(t, "record") == leader {
			return true
		}
		_, _ = connection.Request("$JS.API.STREAM.LEADER.STEPDOWN.signwire-record-v1", fmt.Appendf(nil, `{"placement": {"preferred": %q}}`, leader.Name), time.Second)
		return false
	})
	t.strike(leader.Kill)
	t.nats.Leader(t, "record")
	t.row.takeOver, t.row.note = time.Since(t.struck), "take-over is NATS's election"
	t.awaitRecovery(t.struck.Add(time.Second/2), t.struck)
	assert.LessOrEqual(t, t.row.still, longestStill, "the picture")
}

// loseQuorum leaves one server, which carries live messages and can store nothing.
func loseQuorum(t *trial) {
	t.strike(func() {
		t.nats.Nodes[0].Kill()
		t.nats.Nodes[1].Kill()
	})
	t.awaitTold("captions-down")
	mended := time.Now()
	t.nats.Nodes[0].Start(t.t)
	t.nats.Nodes[1].Start(t.t)
	t.awaitRecovery(mended, mended)
	assert.LessOrEqual(t, t.row.still, longestStill, "the picture")
}

func restartNATS(t *trial) {
	t.strike(func() {
		for _, node := range t.nats.Nodes {
			node.Kill()
		}
	})
	// No frame reaches the captioner, which cannot tell why.
	t.awaitTold("feed-down")
	mended := time.Now()
	for _, node := range t.nats.Nodes {
		node.Start(t.t)
	}
	t.awaitRecovery(mended, mended)
}

// fillStore has another user of the cluster take all the room.
func fillStore(t *trial) {
	const name, large, small = "filler", 256 << 10, 64
	streams, err := jetstream.New(t.connect())
	require.NoError(t, err)
	_, err = streams.CreateStream(t.Context(), jetstream.StreamConfig{Name: name, Subjects: []string{name}, Replicas: len(t.nats.Nodes)})
	require.NoError(t, err)
	empty := func() {
		await(t.T, "the store to be emptied", func() bool {
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
			defer cancel()
			err := streams.DeleteStream(ctx, name)
			return err == nil || errors.Is(err, jetstream.ErrStreamNotFound)
		})
	}
	defer empty()
	store := func(size int) error {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		_, err := streams.Publish(ctx, name, make([]byte, size))
		return err
	}
	for range storeBytes / large / 2 {
		require.NoError(t, store(large))
	}
	t.strike(func() {
		for size := large; size >= small; size /= 8 {
			for count := 0; store(size) == nil; count++ {
				require.Less(t, count, 2*storeBytes/large, "the store has no limit")
			}
		}
	})
	t.awaitTold("captions-down")
	mended := time.Now()
	empty()
	t.awaitRecovery(mended, mended)
	assert.LessOrEqual(t, t.row.still, longestStill, "the picture")
}

func cutFeed(t *trial) {
	t.strike(t.feed.Cut)
	t.awaitTold("feed-down")
	mended := time.Now()
	t.feed.Restore(t.t)
	t.awaitRecovery(mended, mended)
}

// awaitTold waits until the viewers of every captioner have a notice.
func (t *trial) awaitTold(notice string) {
	t.Helper()
	var told time.Duration
	for _, r := range t.replicas {
		if r.viewer != nil {
			told = max(told, t.awaitNotice(r.viewer, t.struck, notice).Sub(t.struck))
		}
	}
	t.row.note = fmt.Sprintf("told %s after %s", notice, seconds(told))
}

// awaitRecovery waits for captions after one moment and times them from another, and checks that no viewer is left with a notice.
func (t *trial) awaitRecovery(after, from time.Time) {
	t.Helper()
	watcher := t.captioner().viewer
	captioned := t.awaitCaption(watcher, after)
	t.awaitWhole(after)
	t.row.captions, t.row.sentence, t.row.lostFrames = captioned.Sub(from), t.fate(watcher), t.countLostFrames()
	for _, r := range t.replicas {
		if r.viewer == nil {
			continue
		}
		t.row.still = max(t.row.still, r.viewer.still(t.struck))
		await(t.T, "the notice to go at "+r.name, func() bool {
			statuses := slices.DeleteFunc(slices.Clone(r.viewer.Captions()), func(o fleettest.Object) bool { return o.Type != "status" })
			return statuses[len(statuses)-1].Notice == "live"
		})
	}
}

func (t *trial) connect() *nats.Conn {
	connection, err := nats.Connect(t.nats.URL)
	require.NoError(t, err)
	t.Cleanup(connection.Close)
	return connection
}
