package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	collect "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// collector is an OTLP/HTTP receiver.
type collector struct {
	// The variables that send a process's traces here.
	env []string

	mutex    sync.Mutex
	traces   map[string][]*otlp.Span
	resource string
}

func startCollector(t *testing.T) *collector {
	c := &collector{traces: map[string][]*otlp.Span{}}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collect.ExportTraceServiceRequest
		body, err := io.ReadAll(r.Body)
		if err != nil || r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
			t.Errorf("the collector got a bad request at %s", r.URL.Path)
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, resource := range request.GetResourceSpans() {
			c.resource = resource.GetResource().String()
			for _, scope := range resource.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					id := hex.EncodeToString(span.GetTraceId())
					c.traces[id] = append(c.traces[id], span)
				}
			}
		}
	}))
	t.Cleanup(server.Close)
	c.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_SERVICE_NAME=newsroom"}
	return c
}

// requireTraces checks that each cue has a trace of its own, which runs through every stage in order.
// Call it once the captioner has stopped, and so has sent them all.
func (c *collector) requireTraces(t *testing.T, cues []object) {
	t.Helper()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	require.Contains(t, c.resource, "newsroom")
	require.NotEmpty(t, cues)
	for _, cue := range cues {
		spans := map[string]*otlp.Span{}
		for _, span := range c.traces[cue.TraceID] {
			require.NotContains(t, spans, span.Name)
			spans[span.Name] = span
		}
		require.Len(t, spans, 11)
		root := spans["cue"]
		require.Empty(t, root.ParentSpanId)
		require.Contains(t, root.String(), cue.ID)

		at := root.StartTimeUnixNano
		for _, name := range []string{"ingest", "tracker", "fsdetect", "translator", "captioner"} {
			stage, wait := spans[name], spans[name+" wait"]
			require.Equal(t, root.SpanId, stage.GetParentSpanId(), name)
			require.Equal(t, stage.SpanId, wait.GetParentSpanId(), name)
			require.IsNonDecreasing(t, []uint64{at, stage.StartTimeUnixNano, wait.EndTimeUnixNano, stage.EndTimeUnixNano}, name)
			at = stage.EndTimeUnixNano
		}
		require.Equal(t, root.EndTimeUnixNano, at)
	}
}
