package telemetry

import (
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	pb "signwire/proto/signwire/v1"
)

// Metrics are one process's. Every label comes from the configuration or from a fixed set.
type Metrics struct {
	host                          string
	registry                      *prometheus.Registry
	published, dropped, sentences *prometheus.CounterVec
	commands                      *prometheus.CounterVec
	up, viewers                   *prometheus.GaugeVec
	wait, work, video, delay      *prometheus.HistogramVec
}

// NewMetrics includes those of the Go runtime and the process.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return factory.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		// The budgets of 0.1, 1 and 2 s are edges.
		seconds := []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.5, 1, 2, 5}
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: seconds}, labels)
	}
	host, _ := os.Hostname() // Traces do without it.
	return &Metrics{
		host:      host,
		registry:  registry,
		published: counter("signwire_messages_total", "Messages published.", "channel", "kind"),
		dropped:   counter("signwire_drops_total", "Messages and frames lost or left out.", "channel", "kind", "reason"),
		sentences: counter("signwire_sentences_total", "Final sentences with words, by what became of them.", "channel", "outcome"),
		commands:  counter("signwire_commands_total", "Operators' commands, by whether they were carried out.", "channel", "command", "outcome"),
		up:        gauge("signwire_stage_up", "1 while a stage is working or degraded, 0 while it is down or overloaded.", "channel", "stage"),
		viewers:   gauge("signwire_viewers", "Connected WHEP viewers.", "channel"),
		wait:      histogram("signwire_stage_wait_seconds", "From a message's arrival at a stage to the start of work on it.", "channel", "stage"),
		work:      histogram("signwire_stage_work_seconds", "From the start of a stage's work on a message to its result.", "channel", "stage"),
		video:     histogram("signwire_video_latency_seconds", "From a frame's arrival at ingest to a viewer's socket.", "channel"),
		delay:     histogram("signwire_cue_latency_seconds", "From the arrival at ingest of the frame that led to a cue, to its sending.", "channel"),
	}
}

// Host is the name of this machine.
func (m *Metrics) Host() string { return m.host }

// Handler serves the metrics to Prometheus.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Forget removes the series of a channel that is gone.
func (m *Metrics) Forget(channel string) {
	for _, metric := range []interface{ DeletePartialMatch(prometheus.Labels) int }{
		m.published, m.dropped, m.sentences, m.commands, m.up, m.viewers, m.wait, m.work, m.video, m.delay,
	} {
		metric.DeletePartialMatch(prometheus.Labels{"channel": channel})
	}
}

// Published counts a message.
func (m *Metrics) Published(channel, kind string) { m.published.WithLabelValues(channel, kind).Inc() }

// Dropped counts a loss.
func (m *Metrics) Dropped(channel, kind, reason string) {
	m.dropped.WithLabelValues(channel, kind, reason).Inc()
}

// Sentence counts a final sentence.
func (m *Metrics) Sentence(channel, outcome string) {
	m.sentences.WithLabelValues(channel, outcome).Inc()
}

// Command counts an operator's command.
func (m *Metrics) Command(channel string, command pb.Command, done bool) {
	outcome := "refused"
	if done {
		outcome = "done"
	}
	name := strings.ToLower(strings.TrimPrefix(pb.Command_name[int32(command)], "COMMAND_"))
	m.commands.WithLabelValues(channel, name, outcome).Inc()
}

// Up records whether a stage is doing its job.
func (m *Metrics) Up(channel, stage string, up bool) {
	value := 0.0
	if up {
		value = 1
	}
	m.up.WithLabelValues(channel, stage).Set(value)
}

// Viewers records viewers who come or go.
func (m *Metrics) Viewers(channel string, change int) {
	m.viewers.WithLabelValues(channel).Add(float64(change))
}

// VideoSent records a frame's latency.
func (m *Metrics) VideoSent(channel string, latency time.Duration) {
	m.video.WithLabelValues(channel).Observe(latency.Seconds())
}

// CueSent records a cue's latency, less the time that it was kept back on purpose. A cue that an operator's
// command led to has none.
func (m *Metrics) CueSent(cue *pb.Cue, sent time.Time) {
	header := cue.GetHeader()
	latency := sent.Sub(header.GetCaptureTime().AsTime())
	for i, stamp := range header.GetStamps() {
		if stamp.GetStage() != StageDesk {
			continue
		}
		if i == 0 {
			return
		}
		latency -= stamp.GetStarted().AsTime().Sub(stamp.GetReceived().AsTime())
	}
	m.delay.WithLabelValues(header.GetChannel()).Observe(latency.Seconds())
}
