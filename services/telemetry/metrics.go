package telemetry

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	pb "signwire/proto/signwire/v1"
)

// Metrics are one process's. Every label comes from the configuration or from a fixed set.
type Metrics struct {
	*Vitals
	registry *prometheus.Registry
	vectors  []interface{ DeletePartialMatch(prometheus.Labels) int }

	published, dropped, sentences *prometheus.CounterVec
	commands, takes, signing      *prometheus.CounterVec
	up, state, lost, feed, signer *prometheus.GaugeVec
	viewers, notice, unowned      *prometheus.GaugeVec
	wait, work, video             *prometheus.HistogramVec
	delay, finals, shown, steps   *prometheus.HistogramVec
	read, aired                   *prometheus.HistogramVec
	skew                          *prometheus.GaugeVec
	watched                       *watched

	stepsMutex sync.Mutex
	stepNames  [][2]string
}

// NewMetrics includes those of the Go runtime and the process.
func NewMetrics() *Metrics {
	m := &Metrics{Vitals: NewVitals(), registry: prometheus.NewRegistry(), watched: newWatched()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), m.watched)

	// The budgets of 0.1, 1 and 2 s are edges, as are the confidences at which a word is shown and is sure.
	seconds := []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.5, 1, 2, 5}
	confidences := []float64{0.1, 0.25, 0.5, 0.6, 0.75, 0.9, 1}

	m.published = m.counter("signwire_messages_total", "Messages published.", "channel", "kind")
	m.dropped = m.counter("signwire_drops_total", "Messages and frames lost or left out.", "channel", "kind", "reason")
	m.sentences = m.counter("signwire_sentences_total", "Final sentences with words, by what became of them.", "channel", "outcome")
	m.commands = m.counter("signwire_commands_total", "Operators' commands, by whether they were carried out.", "channel", "command", "outcome")
	m.takes = m.counter("signwire_lease_takes_total", "Times that this replica took a lease.", "channel", "stage")
	m.signing = m.counter("signwire_poses_total", "Poses published, by what the signer was doing.", "channel", "signer")

	m.up = m.gauge("signwire_stage_up", "1 while a stage is working or degraded, 0 while it is down or overloaded.", "channel", "stage")
	m.state = m.gauge("signwire_stage_state", "1 for the state that a stage is in.", "channel", "stage", "state")
	m.lost = m.gauge("signwire_ability_lost", "1 while a stage lacks an ability.", "channel", "stage", "ability")
	m.feed = m.gauge("signwire_feed_up", "1 while video flows from the source.", "channel")
	m.signer = m.gauge("signwire_signer_present", "1 if the last pose had a signer.", "channel")
	m.viewers = m.gauge("signwire_viewers", "Connected WHEP viewers.", "channel")
	m.notice = m.gauge("signwire_notice", "1 for what this replica's viewers are being told.", "channel", "notice")
	m.unowned = m.gauge("signwire_lease_unowned", "1 while no replica has room for a stage of a channel.", "channel", "stage")
	m.skew = m.gauge("signwire_clock_skew_seconds", "How far the clock of any replica is from this captioner's.")

	m.wait = m.histogram("signwire_stage_wait_seconds", "From a message's arrival at a stage to the start of work on it.", seconds, "channel", "stage")
	m.work = m.histogram("signwire_stage_work_seconds", "From the start of a stage's work on a message to its result.", seconds, "channel", "stage")
	m.video = m.histogram("signwire_video_latency_seconds", "From a frame's arrival at ingest to a viewer's socket.", seconds, "channel")
	m.delay = m.histogram("signwire_cue_latency_seconds", "From the arrival at ingest of the frame that led to a cue, to its sending.", seconds, "channel")
	m.finals = m.histogram("signwire_final_latency_seconds", "The latency of final cues alone.", seconds, "channel")
	m.shown = m.histogram("signwire_cue_shown_seconds", "From the arrival at ingest of the frame that led to a cue, to a player's showing it.", seconds, "channel", "final")
	m.steps = m.histogram("signwire_cue_step_seconds", "What each step added to a cue's latency.", seconds, "stage", "step")
	m.read = m.histogram("signwire_word_confidence", "The confidence of each spelling and sign, shown or not.", confidences, "channel", "kind")
	m.aired = m.histogram("signwire_cue_confidence", "The confidence of each final cue that the machine wrote.", confidences, "channel")
	return m
}

func (m *Metrics) counter(name, help string, labels ...string) *prometheus.CounterVec {
	vector := promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	m.vectors = append(m.vectors, vector)
	return vector
}

func (m *Metrics) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	vector := promauto.With(m.registry).NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	m.vectors = append(m.vectors, vector)
	return vector
}

func (m *Metrics) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	vector := promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	m.vectors = append(m.vectors, vector)
	return vector
}

// Handler serves the metrics. A client that asks for OpenMetrics, as Prometheus does, also gets the exemplars.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{EnableOpenMetrics: true})
}

// Forget removes the series of a channel that is gone.
func (m *Metrics) Forget(channel string) {
	m.forget(channel)
	for _, metric := range m.vectors {
		metric.DeletePartialMatch(prometheus.Labels{"channel": channel})
	}
}

// Published counts a message.
func (m *Metrics) Published(channel, kind string) {
	m.published.WithLabelValues(channel, kind).Inc()
	m.countMessage(channel, kind)
}

// Dropped counts a loss.
func (m *Metrics) Dropped(channel, kind, reason string) {
	m.dropped.WithLabelValues(channel, kind, reason).Inc()
	m.countDrop(channel, kind, reason)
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
	m.commands.WithLabelValues(channel, labelOf(pb.Command_name[int32(command)]), outcome).Inc()
}

// labelOf turns the name of an enum's value into a label. A newer release's values have no name, and so share one.
func labelOf(name string) string {
	_, value, _ := strings.Cut(name, "_")
	return strings.ToLower(value)
}

// Viewers records viewers who come or go.
func (m *Metrics) Viewers(channel string, change int) {
	m.viewers.WithLabelValues(channel).Add(float64(change))
	m.countViewers(channel, change)
}

// VideoSent records a frame's latency.
func (m *Metrics) VideoSent(channel string, latency time.Duration) {
	m.video.WithLabelValues(channel).Observe(latency.Seconds())
	m.Timed(channel, TimingVideo, latency)
}
