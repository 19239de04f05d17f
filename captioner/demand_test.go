package captioner

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
)

func TestASupplyRunsOnlyWhileItIsWanted(t *testing.T) {
	var demand Demand
	events, ended := make(chan string, 8), make(chan error)
	life, end := context.WithCancel(t.Context())
	go func() {
		ended <- demand.Supply(life, 0, func(ctx context.Context, flowing func()) error {
			events <- "began"
			flowing()
			<-ctx.Done()
			events <- "stopped"
			return nil
		})
	}()
	for range 2 {
		one, leave := context.WithCancel(t.Context())
		other, follow := context.WithCancel(t.Context())
		flowing := demand.Want(one)
		require.Equal(t, "began", feedtest.Receive(t, events))
		feedtest.Receive(t, flowing)
		feedtest.Receive(t, demand.Want(other))
		leave()
		require.True(t, demand.Wanted())
		follow()
		require.Equal(t, "stopped", feedtest.Receive(t, events))
		require.False(t, demand.Wanted())
	}
	end()
	require.NoError(t, feedtest.Receive(t, ended))
	require.Empty(t, events)
}
