package e2e

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"

	"signwire/test/fleettest"
	"signwire/test/otlptest"
)

type collector struct {
	*otlptest.Collector
	// The variables that send a process's traces here.
	env []string
}

func startCollector(t *testing.T) *collector {
	c := &collector{Collector: otlptest.Start(t)}
	c.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + c.URL, "OTEL_SERVICE_NAME=newsroom", "OTEL_BSP_SCHEDULE_DELAY=500"}
	return c
}

// requireTraces checks that each cue has a trace of its own, which runs through its stages in order and leaves no time out.
// Call it while the captioner runs: one that is stopping gives a slow collector only a moment.
func (c *collector) requireTraces(t *testing.T, cues []fleettest.Object) {
	t.Helper()
	require.NotEmpty(t, cues)
	for _, cue := range cues {
		trace := c.Await(t, cue.TraceID, "cue")
		root := trace.Span("cue")
		require.Empty(t, root.GetParentSpanId())
		require.Equal(t, cue.ID, otlptest.Attributes(root.GetAttributes())["signwire.cue.id"])

		var stages []string
		parts := slices.DeleteFunc(trace.Children(root), func(s *otlp.Span) bool { return s.GetName() == "screen" })
		requireTiled(t, root, parts)
		for _, part := range parts {
			if steps := trace.Children(part); len(steps) > 0 {
				stages = append(stages, part.GetName())
				requireTiled(t, part, steps)
			}
		}
		require.Regexp(t, "^ingest decoder tracker (fsdetect )?translator (composer|writer) captioner (desk )?record outlet$", strings.Join(stages, " "))
	}
	require.Equal(t, "newsroom", c.Resource()["service.name"])
}

func requireTiled(t *testing.T, whole *otlp.Span, parts otlptest.Trace) {
	t.Helper()
	at := whole.GetStartTimeUnixNano()
	for _, part := range parts {
		require.Equal(t, at, part.GetStartTimeUnixNano(), part.GetName())
		at = part.GetEndTimeUnixNano()
	}
	require.Equal(t, whole.GetEndTimeUnixNano(), at, whole.GetName())
}

// requireWholeTrace checks that a composed sentence with a spelled word passed every queue and model, and links to the spelling.
func (c *collector) requireWholeTrace(t *testing.T, cue fleettest.Object) {
	t.Helper()
	trace := c.Await(t, cue.TraceID, "cue")
	for _, stage := range []string{"decoder", "tracker", "fsdetect", "translator", "composer", "captioner"} {
		require.NotNil(t, trace.Span(stage+" wait"), stage)
		require.Positive(t, otlptest.Length(trace.Span(stage+" work")), stage)
	}
	for _, subject := range []string{"video", "pose", "spelling", "sentence", "airing"} {
		require.NotNil(t, trace.Span("receive signwire.{channel}."+subject), subject)
	}
	links := trace.Span("cue").GetLinks()
	require.NotEmpty(t, links)
	require.True(t, fleettest.Holds(cue.Text, otlptest.Attributes(links[0].GetAttributes())["signwire.spelling.word"].(string)))
	require.NotNil(t, c.Await(t, hex.EncodeToString(links[0].GetTraceId()), "spelling").Span("fsdetect work"))
}

// requireSceneLink checks that a cue links to the trace in which a word was read on screen.
func (c *collector) requireSceneLink(t *testing.T, cue fleettest.Object, word string) {
	t.Helper()
	links := c.Await(t, cue.TraceID, "cue").Span("cue").GetLinks()
	scene := links[len(links)-1]
	require.Contains(t, otlptest.Attributes(scene.GetAttributes())["signwire.scene.words"], strings.ToLower(word))
	c.Await(t, hex.EncodeToString(scene.GetTraceId()), "scene work")
}
