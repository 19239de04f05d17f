// Package stagetest runs a stage's service by itself, on an embedded NATS.
package stagetest

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/health"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/test/feedtest"
)

// Wire connects to the channel "news" on a server that lasts as long as the test.
func Wire(tb testing.TB) stage.Wiring {
	tb.Helper()
	metrics, log := telemetry.NewMetrics(), slog.New(slog.DiscardHandler)
	connection, err := bus.Embed(bus.Store{}, metrics, log)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, connection.Close()) })
	channel, err := connection.Channel("news")
	require.NoError(tb, err)
	return stage.Wiring{Bus: channel, Metrics: metrics, Health: health.New(connection.Err), Log: log}
}

// Own runs a stage under a lease, until it is lost or has handed over. Both functions wait for the stage to stop.
func Own(tb testing.TB, w stage.Wiring, name string, number uint64, run func(context.Context, stage.Wiring) error) (lose, handOver func()) {
	leaving, ended := make(chan struct{}), make(chan struct{})
	w.Bus = w.Bus.Under(bus.Lease{Stage: name, Number: number, Leaving: leaving})
	ctx, cancel := context.WithCancel(context.WithoutCancel(tb.Context()))
	go func() {
		defer close(ended)
		assert.NoError(tb, run(ctx, w))
	}()
	lose = func() {
		cancel()
		<-ended
	}
	tb.Cleanup(lose)
	return lose, func() {
		close(leaving)
		feedtest.Receive(tb, ended)
	}
}

// Shedding is a tracker's request that stays fresh however slowly a test runs.
func Shedding(asked pb.Shed) stage.Shedding {
	return func(work pb.Shed) bool { return asked >= work }
}
