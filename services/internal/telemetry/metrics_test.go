package telemetry

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "signwire/proto/signwire/v1"
)

func TestCueLatencyLeavesOutTheDelayAndARemovedChannelIsForgotten(t *testing.T) {
	metrics, captured := NewMetrics(), time.Unix(1_000_000, 0)
	scrape := func() string {
		response := httptest.NewRecorder()
		metrics.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return response.Body.String()
	}
	after := func(seconds int) *timestamppb.Timestamp {
		return timestamppb.New(captured.Add(time.Duration(seconds) * time.Second))
	}
	metrics.CueSent(&pb.Cue{Header: &pb.Header{Channel: "news", CaptureTime: after(0), Stamps: []*pb.Stamp{
		{Stage: "captioner"}, {Stage: StageDesk, Received: after(1), Started: after(9)},
	}}}, after(9).AsTime())
	require.Contains(t, scrape(), `signwire_cue_latency_seconds_sum{channel="news"} 1`+"\n")

	metrics.Forget("news")
	require.NotContains(t, scrape(), `"news"`)
}
