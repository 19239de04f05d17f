package telemetry

import (
	"context"
	"maps"
	"sync"
	"time"

	dto "github.com/prometheus/client_model/go"

	pb "signwire/proto/signwire/v1"
)

// What is timed besides the stages, in [pb.Figures].
const (
	// TimingVideo runs from a frame's arrival to a viewer's socket.
	TimingVideo = "video"
	// TimingCue runs from a frame's arrival to the sending of the cue that it led to.
	TimingCue = "cue"
	// TimingScreen runs on from there to a viewer's screen.
	TimingScreen = "screen"
)

// The endings of the names of a stage's two timings.
const (
	TimingWait = " wait"
	TimingWork = " work"
)

const (
	snapshotInterval = 2 * time.Second
	// Rates are taken over at least rateSpan, and drops and timings over at least countSpan.
	rateSpan  = 4 * time.Second
	countSpan = time.Minute
)

// snapshot is the totals of the registry at one time, by channel. Its rates hold counts of messages.
type snapshot struct {
	at     time.Time
	totals map[string]*pb.Figures
}

// Run keeps the snapshots that [Metrics.Figures] needs, and lets stamps say when the process stood still, until ctx is done.
func (m *Metrics) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { m.pauses.watch(ctx) })
	ticker := time.NewTicker(snapshotInterval)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			m.takeSnapshot(now)
		case <-ctx.Done():
			return
		}
	}
}

func (m *Metrics) takeSnapshot(now time.Time) {
	totals := m.totals()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.snapshots = append(m.snapshots[m.newestBefore(now.Add(-countSpan)):], snapshot{at: now, totals: totals})
}

// newestBefore returns the index of the newest snapshot from before a time, or else of the oldest. It needs the mutex.
func (m *Metrics) newestBefore(limit time.Time) (index int) {
	for index+1 < len(m.snapshots) && !m.snapshots[index+1].at.After(limit) {
		index++
	}
	return index
}

// Figures returns what the process has lately seen of each channel, for a user who has no Prometheus to ask.
func (m *Metrics) Figures(now time.Time) map[string]*pb.Figures {
	channels := m.totals()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	forRates, forCounts := m.snapshots[m.newestBefore(now.Add(-rateSpan))], m.snapshots[m.newestBefore(now.Add(-countSpan))]
	for channel, figures := range channels {
		subtract(figures.Rates, forRates.totals[channel].GetRates())
		for kind := range figures.Rates {
			figures.Rates[kind] /= max(now.Sub(forRates.at), rateSpan).Seconds()
		}
		before := forCounts.totals[channel]
		subtract(figures.Drops, before.GetDrops())
		maps.DeleteFunc(figures.Timings, func(name string, spread *pb.Spread) bool {
			subtract(spread.Counts, before.GetTimings()[name].GetCounts())
			return len(spread.Counts) == 0
		})
	}
	return channels
}

// subtract leaves in totals only what has grown, and by how much.
func subtract[K comparable, V uint64 | float64](totals, before map[K]V) {
	for key, total := range totals {
		if total > before[key] {
			totals[key] -= before[key]
		} else {
			delete(totals, key)
		}
	}
}

func (m *Metrics) totals() map[string]*pb.Figures {
	channels := map[string]*pb.Figures{}
	families, _ := m.registry.Gather() // It gives all that it can, and a scrape reports the fault.
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			labels := map[string]string{}
			for _, label := range metric.GetLabel() {
				labels[label.GetName()] = label.GetValue()
			}
			channel, found := labels["channel"]
			if !found {
				continue
			}
			if channels[channel] == nil {
				channels[channel] = &pb.Figures{Rates: map[string]float64{}, Drops: map[string]uint64{}, Timings: map[string]*pb.Spread{}}
			}
			addSeries(channels[channel], family.GetName(), labels, metric)
		}
	}
	return channels
}

func addSeries(figures *pb.Figures, name string, labels map[string]string, metric *dto.Metric) {
	switch name {
	case messagesName:
		figures.Rates[labels["kind"]] = metric.GetCounter().GetValue()
	case dropsName:
		figures.Drops[labels["kind"]+" "+labels["reason"]] = uint64(metric.GetCounter().GetValue())
	case viewersName:
		figures.Viewers = int64(max(metric.GetGauge().GetValue(), 0))
	case waitName:
		addTiming(figures, labels["stage"]+TimingWait, metric.GetHistogram())
	case workName:
		addTiming(figures, labels["stage"]+TimingWork, metric.GetHistogram())
	case videoName:
		addTiming(figures, TimingVideo, metric.GetHistogram())
	case cueName:
		addTiming(figures, TimingCue, metric.GetHistogram())
	case shownName:
		addTiming(figures, TimingScreen, metric.GetHistogram())
	}
}

// addTiming reads a histogram's native buckets. Each span starts at an offset from the end of the last, and each count is
// given as the change from the one before.
func addTiming(figures *pb.Figures, name string, histogram *dto.Histogram) {
	if figures.Timings[name] == nil {
		figures.Timings[name] = &pb.Spread{Counts: map[uint32]uint64{}}
	}
	counts, changes := figures.Timings[name].Counts, histogram.GetPositiveDelta()
	counts[0] += histogram.GetZeroCount()
	bucket, count := int32(secondBucket), int64(0)
	for _, span := range histogram.GetPositiveSpan() {
		bucket += span.GetOffset()
		for range span.GetLength() {
			count += changes[0]
			counts[uint32(max(bucket, 0))] += uint64(count)
			bucket, changes = bucket+1, changes[1:]
		}
	}
}
