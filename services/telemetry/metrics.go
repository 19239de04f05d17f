package telemetry

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	pb "signwire/proto/signwire/v1"
)

// The metrics that [Metrics.Figures] reads.
const (
	messagesName = "signwire_messages_total"
	dropsName    = "signwire_drops_total"
	viewersName  = "signwire_viewers"
	waitName     = "signwire_stage_wait_seconds"
	workName     = "signwire_stage_work_seconds"
	videoName    = "signwire_video_latency_seconds"
	cueName      = "signwire_cue_latency_seconds"
	shownName    = "signwire_cue_shown_seconds"
)

// Metrics are one process's. Every label comes from the configuration or from a fixed set. It is safe for concurrent use.
type Metrics struct {
	// The other replicas' clocks. Only a captioner measures them.
	Clocks Clocks

	host, replica string
	pauses        pauses

	registry *prometheus.Registry
	vectors  []interface{ DeletePartialMatch(prometheus.Labels) int }

	published, dropped, sentences *prometheus.CounterVec
	commands, takes, signing      *prometheus.CounterVec
	up, state, lost, feed, signer *prometheus.GaugeVec
	viewers, notice, unowned      *prometheus.GaugeVec
	held, serves, capacity, skew  *prometheus.GaugeVec
	wait, work, video             *prometheus.HistogramVec
	delay, finals, shown, steps   *prometheus.HistogramVec
	read, aired                   *prometheus.HistogramVec
	outputUp                      *prometheus.GaugeVec
	outputBytes, outputFailures   *prometheus.CounterVec
	queues                        *queueCollector

	mutex     sync.Mutex
	stepNames [][2]string
	// How many leases of each stage are held.
	leases map[string]int
	// Oldest first, and never empty.
	snapshots []snapshot
}

// NewMetrics names the process after its host.
func NewMetrics() *Metrics {
	host, _ := os.Hostname() // Traces do without it.
	m := &Metrics{
		host: host, replica: host, registry: prometheus.NewRegistry(), queues: newQueueCollector(),
		leases: map[string]int{}, snapshots: []snapshot{{at: time.Now()}},
	}
	m.registry.MustRegister(m.queues, buildInfo())

	// The budgets of 0.1, 1 and 2 s are edges, as are the confidences at which a word is shown and is sure.
	seconds := []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.5, 1, 2, 5}
	confidences := []float64{0.1, 0.25, 0.5, 0.6, 0.75, 0.9, 1}

	m.published = m.counter(messagesName, "Messages published.", "channel", "kind")
	m.dropped = m.counter(dropsName, "Messages and frames lost or left out.", "channel", "kind", "reason")
	m.sentences = m.counter("signwire_sentences_total", "Final sentences with words, by what became of them.", "channel", "outcome")
	m.commands = m.counter("signwire_commands_total", "Operators' commands, by whether they were carried out.", "channel", "command", "outcome")
	m.takes = m.counter("signwire_lease_takes_total", "Times that this replica took a lease.", "channel", "stage")
	m.signing = m.counter("signwire_poses_total", "Poses published, by what the signer was doing.", "channel", "signer")
	m.outputBytes = m.counter("signwire_output_bytes_total", "Bytes sent to a destination.", "channel", "output")
	m.outputFailures = m.counter("signwire_output_failures_total", "Connections to a destination that failed or ended.", "channel", "output")

	m.outputUp = m.gauge("signwire_output_up", "1 while the programme reaches a destination.", "channel", "output")
	m.up = m.gauge("signwire_stage_up", "1 while a stage is working or degraded, 0 while it is down or overloaded.", "channel", "stage")
	m.state = m.gauge("signwire_stage_state", "1 for the state that a stage is in.", "channel", "stage", "state")
	m.lost = m.gauge("signwire_ability_lost", "1 while a stage lacks an ability.", "channel", "stage", "ability")
	m.feed = m.gauge("signwire_feed_up", "1 while video flows from the source.", "channel")
	m.signer = m.gauge("signwire_signer_present", "1 if the last pose had a signer.", "channel")
	m.viewers = m.gauge(viewersName, "Connected WHEP viewers.", "channel")
	m.notice = m.gauge("signwire_notice", "1 for what this replica's viewers are being told.", "channel", "notice")
	m.unowned = m.gauge("signwire_lease_unowned", "1 while no replica has room for a stage of a channel.", "channel", "stage")
	m.held = m.gauge("signwire_lease_held", "1 for each lease that this replica holds.", "channel", "stage")
	m.serves = m.gauge("signwire_replica_info", "1 for each stage that this replica serves.", "stage")
	m.capacity = m.gauge("signwire_lease_capacity", "The most leases that this replica takes.", "stage")
	m.skew = m.gauge("signwire_clock_skew_seconds", "How far the clock of any replica is from this captioner's.")

	m.wait = m.histogram(waitName, "From a message's arrival at a stage to the start of work on it.", seconds, "channel", "stage")
	m.work = m.histogram(workName, "From the start of a stage's work on a message to its result.", seconds, "channel", "stage")
	m.video = m.histogram(videoName, "From a frame's arrival at ingest to a viewer's socket.", seconds, "channel")
	m.delay = m.histogram(cueName, "From the arrival at ingest of the frame that led to a cue, to its sending.", seconds, "channel")
	m.finals = m.histogram("signwire_final_latency_seconds", "The latency of final cues alone.", seconds, "channel")
	m.shown = m.histogram(shownName, "From the arrival at ingest of the frame that led to a cue, to a player's showing it.", seconds, "channel", "final")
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
	vector := promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: name, Help: help, Buckets: buckets,
		// The native buckets give the percentiles of [Metrics.Figures].
		NativeHistogramBucketFactor: bucketGrowth, NativeHistogramMaxExemplars: -1,
	}, labels)
	m.vectors = append(m.vectors, vector)
	return vector
}

// SetReplica names the process. Call it before anything else.
func (m *Metrics) SetReplica(name string) { m.replica = name }

// Replica is the name of this process.
func (m *Metrics) Replica() string { return m.replica }

// Host is the name of this machine.
func (m *Metrics) Host() string { return m.host }

// Handler serves the metrics, with those of the Go runtime and the process. A client that asks for OpenMetrics, as
// Prometheus does, also gets the exemplars.
func (m *Metrics) Handler() http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(prometheus.Gatherers{process, prometheus.GathererFunc(m.gatherClassic)}, promhttp.HandlerOpts{EnableOpenMetrics: true})
}

// gatherClassic leaves out the native buckets. A Prometheus that took those would drop the classic ones, which the
// dashboard and the alerts read.
func (m *Metrics) gatherClassic() ([]*dto.MetricFamily, error) {
	families, err := m.registry.Gather()
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if h := metric.GetHistogram(); h != nil {
				metric.Histogram = &dto.Histogram{SampleCount: h.SampleCount, SampleSum: h.SampleSum, Bucket: h.GetBucket(), CreatedTimestamp: h.GetCreatedTimestamp()}
			}
		}
	}
	return families, err
}

// Forget removes the series of a channel that is gone.
func (m *Metrics) Forget(channel string) {
	for _, metric := range m.vectors {
		metric.DeletePartialMatch(prometheus.Labels{"channel": channel})
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, old := range m.snapshots {
		delete(old.totals, channel)
	}
}

// Published counts a message.
func (m *Metrics) Published(channel, kind string) {
	m.published.WithLabelValues(channel, kind).Inc()
}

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
}

// VideoSent records a frame's latency.
func (m *Metrics) VideoSent(channel string, latency time.Duration) {
	m.video.WithLabelValues(channel).Observe(latency.Seconds())
}
