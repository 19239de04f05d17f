package bus

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	pb "signwire/proto/signwire/v1"
	"signwire/test/bustest"
)

func TestAHolderThatStopsLeavesNoRequestWaiting(t *testing.T) {
	server := bustest.Start(t)
	holder, _ := join(t, server.URL)
	other, _ := join(t, server.URL)
	ask := func() error {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		_, err := other.bus.AskHolder(ctx, "one", &pb.SessionRequest{})
		return err
	}
	for range 20 {
		serving, stop := context.WithCancel(t.Context())
		var group errgroup.Group
		group.Go(func() error {
			return holder.bus.ServeSessions(serving, "one", func(*pb.SessionRequest) *pb.SessionAnswer {
				return &pb.SessionAnswer{Status: http.StatusOK}
			})
		})
		require.Eventually(t, func() bool { return ask() == nil }, patience, time.Millisecond)
		for range 4 * maxAnswering {
			group.Go(func() error {
				for {
					if err := ask(); errors.Is(err, ErrNoHolder) {
						return nil
					} else if err != nil {
						return err
					}
				}
			})
		}
		stop()
		require.NoError(t, group.Wait())
	}
}
