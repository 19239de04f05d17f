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

	mutex sync.Mutex
	// Spans by their trace and their own id, since an exporter that is kept waiting sends them again.
	traces   map[string]map[string]*otlp.Span
	resource string
}

func startCollector(t *testing.T) *collector {
	c := &collector{traces: map[string]map[string]*otlp.Span{}}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collect.ExportTraceServiceRequest
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The sender was stopped in mid-request.
		}
		if r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
			t.Errorf("the collector got a bad request at %s", r.URL.Path)
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, resource := range request.GetResourceSpans() {
			c.resource = resource.GetResource().String()
			for _, scope := range resource.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					id := hex.EncodeToString(span.GetTraceId())
					if c.traces[id] == nil {
						c.traces[id] = map[string]*otlp.Span{}
					}
					c.traces[id][string(span.GetSpanId())] = span
				}
			}
		}
	}))
	t.Cleanup(server.Close)
	c.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_SERVICE_NAME=newsroom", "OTEL_BSP_SCHEDULE_DELAY=500"}
	return c
}

// requireTraces checks that each cue has a trace of its own, which runs through its stages in order.
// Call it while the captioner runs: one that is stopping gives a slow collector only a moment.
func (c *collector) requireTraces(t *testing.T, cues []object) {
	t.Helper()
	require.NotEmpty(t, cues)
	for _, cue := range cues {
		spans := c.await(t, cue.TraceID)
		root := spans["cue"]
		require.Empty(t, root.ParentSpanId)
		require.Contains(t, root.String(), cue.ID)

		at, count := root.StartTimeUnixNano, 1
		for _, name := range []string{"ingest", "tracker", "fsdetect", "translator", "composer", "captioner"} {
			stage, wait := spans[name], spans[name+" wait"]
			if stage == nil && (name == "fsdetect" || name == "composer") {
				continue // A cue can do without these two. See requireWholeTrace.
			}
			require.Equal(t, root.SpanId, stage.GetParentSpanId(), name)
			require.Equal(t, stage.SpanId, wait.GetParentSpanId(), name)
			require.IsNonDecreasing(t, []uint64{at, stage.StartTimeUnixNano, wait.EndTimeUnixNano, stage.EndTimeUnixNano}, name)
			at, count = stage.EndTimeUnixNano, count+2
		}
		require.Equal(t, root.EndTimeUnixNano, at)
		require.Len(t, spans, count)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	require.Contains(t, c.resource, "newsroom")
}

// requireWholeTrace checks that a composed sentence with a spelled word passed every stage.
func (c *collector) requireWholeTrace(t *testing.T, cue object) {
	t.Helper()
	spans := c.await(t, cue.TraceID)
	require.Contains(t, spans, "fsdetect")
	require.Contains(t, spans, "composer")
}

// await returns a trace's spans by name. They can come in two batches, and the root comes last.
func (c *collector) await(t *testing.T, id string) (spans map[string]*otlp.Span) {
	t.Helper()
	eventually(t, "the trace "+id, func() bool {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		spans = map[string]*otlp.Span{}
		for _, span := range c.traces[id] {
			require.NotContains(t, spans, span.Name)
			spans[span.Name] = span
		}
		return spans["cue"] != nil
	})
	return spans
}
