// Package otlptest is an OTLP/HTTP receiver for tests.
package otlptest

import (
	"cmp"
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	collect "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

const patience = 2 * time.Minute

// Collector keeps the spans that it is sent, until the test ends.
type Collector struct {
	URL string

	mutex sync.Mutex
	// Spans by their trace and their own id, since an exporter that is kept waiting sends them again.
	traces   map[string]map[string]*otlp.Span
	resource map[string]any
}

// Start listens on a free port.
func Start(tb testing.TB) *Collector {
	c := &Collector{traces: map[string]map[string]*otlp.Span{}}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collect.ExportTraceServiceRequest
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The sender was stopped in mid-request.
		}
		if r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
			tb.Errorf("the collector got a bad request at %s", r.URL.Path)
		}
		c.take(&request)
	}))
	tb.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *Collector) take(request *collect.ExportTraceServiceRequest) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, resource := range request.GetResourceSpans() {
		c.resource = Attributes(resource.GetResource().GetAttributes())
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
}

// IDs lists the traces that have come.
func (c *Collector) IDs() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Sorted(maps.Keys(c.traces))
}

// Resource returns the attributes of the last sender.
func (c *Collector) Resource() map[string]any {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.resource
}

// Await returns a trace once it has a span of some name. A span comes after its children.
func (c *Collector) Await(tb testing.TB, id, name string) (trace Trace) {
	tb.Helper()
	require.Eventually(tb, func() bool {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		trace = slices.SortedFunc(maps.Values(c.traces[id]), func(a, b *otlp.Span) int {
			return cmp.Or(cmp.Compare(a.GetStartTimeUnixNano(), b.GetStartTimeUnixNano()), cmp.Compare(a.GetEndTimeUnixNano(), b.GetEndTimeUnixNano()))
		})
		return trace.Span(name) != nil
	}, patience, 10*time.Millisecond, "the span %s of the trace %s", name, id)
	return trace
}

// Trace holds spans in order of time.
type Trace []*otlp.Span

// Span returns the first with a name, or nil.
func (t Trace) Span(name string) *otlp.Span {
	if i := slices.IndexFunc(t, func(s *otlp.Span) bool { return s.GetName() == name }); i >= 0 {
		return t[i]
	}
	return nil
}

// Children returns those of a span.
func (t Trace) Children(parent *otlp.Span) Trace {
	return slices.DeleteFunc(slices.Clone(t), func(s *otlp.Span) bool { return !slices.Equal(s.GetParentSpanId(), parent.GetSpanId()) })
}

// Length is how long a span took.
func Length(span *otlp.Span) time.Duration {
	return time.Duration(span.GetEndTimeUnixNano() - span.GetStartTimeUnixNano())
}

// Attributes turns a list into a map of strings, numbers, booleans and lists of them.
func Attributes(list []*common.KeyValue) map[string]any {
	attributes := map[string]any{}
	for _, attribute := range list {
		attributes[attribute.GetKey()] = valueOf(attribute.GetValue())
	}
	return attributes
}

func valueOf(value *common.AnyValue) any {
	switch value.GetValue().(type) {
	case *common.AnyValue_BoolValue:
		return value.GetBoolValue()
	case *common.AnyValue_IntValue:
		return value.GetIntValue()
	case *common.AnyValue_DoubleValue:
		return value.GetDoubleValue()
	case *common.AnyValue_ArrayValue:
		var list []any
		for _, item := range value.GetArrayValue().GetValues() {
			list = append(list, valueOf(item))
		}
		return list
	}
	return value.GetStringValue()
}
