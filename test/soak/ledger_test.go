package soak

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"
)

// A run is judged in this many periods. The first is left out, because models load and caches fill in it.
const periods = 10

// gauge is something that must stay flat.
type gauge struct {
	name string
	// How far it may move, in its own unit.
	limit float64
	// A drift is a period's median, and may move neither way. Anything else is the period's least value,
	// which is what stays when viewers have gone and the machine is not busy, and may fall.
	drift bool
}

var (
	// The NATS server in the process pools buffers of 2 and 4 MiB, and takes half an hour to have all that it needs.
	heap       = gauge{name: "Go heap, MiB", limit: 10}
	resident   = gauge{name: "Resident, MiB", limit: 40}
	goroutines = gauge{name: "Goroutines", limit: 5}
	files      = gauge{name: "Open files", limit: 2}
	// Three frames. The model's idea of where a word begins moves by a frame or two.
	captionDrift = gauge{name: "Caption drift, ms", limit: 120, drift: true}
	// Ingest leaves sound alone until it is 30 ms out.
	soundDrift   = gauge{name: "Sound drift, ms", limit: 30, drift: true}
	pictureDelay = gauge{name: "Picture delay, ms", limit: 40}
	captionDelay = gauge{name: "Caption delay, ms", limit: 500}
)

// ledger gathers a run's readings. It is safe for concurrent use.
type ledger struct {
	length time.Duration

	mutex    sync.Mutex
	readings map[gauge]*[periods][]float64
}

// newLedger takes the gauges that the run must have readings of in every period.
func newLedger(length time.Duration, gauges ...gauge) *ledger {
	l := &ledger{length: length, readings: map[gauge]*[periods][]float64{}}
	for _, g := range gauges {
		l.readings[g] = new([periods][]float64)
	}
	return l
}

// note takes a reading at a time in the programme. It ignores a gauge that the run does not have.
func (l *ledger) note(g gauge, at time.Duration, value float64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.readings[g] == nil || at < 0 || at >= l.length {
		return
	}
	period := &l.readings[g][at/(l.length/periods+1)]
	*period = append(*period, value)
	if !g.drift {
		*period = append((*period)[:0], slices.Min(*period))
	}
}

// judge returns a table in Markdown, and what is not flat.
func (l *ledger) judge() (table string, faults []string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	row := func(cells ...string) { _, _ = fmt.Fprintf(columns, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	heads := []string{"Until"}
	for i := range periods {
		heads = append(heads, brief(l.length/periods*time.Duration(i+1)))
	}
	row(append(heads, "Change", "Limit")...)
	row(slices.Repeat([]string{"---"}, periods+3)...)
	for _, g := range []gauge{heap, resident, goroutines, files, captionDrift, soundDrift, pictureDelay, captionDelay} {
		if l.readings[g] == nil {
			continue
		}
		cells, values := []string{g.name}, make([]float64, periods)
		for i, readings := range l.readings[g] {
			values[i] = median(readings)
			cells = append(cells, fmt.Sprintf("%.0f", values[i]))
		}
		change := g.change(values[1:])
		row(append(cells, fmt.Sprintf("%.1f", change), fmt.Sprint(g.limit))...)
		if slices.ContainsFunc(values[1:], math.IsNaN) {
			faults = append(faults, g.name+": a period has no reading")
		} else if change > g.limit {
			faults = append(faults, fmt.Sprintf("%s: changed by %.1f, and the limit is %v", g.name, change, g.limit))
		}
	}
	_ = columns.Flush()
	return text.String(), faults
}

// change is the whole range of a drift, and otherwise the rise from the first two periods to the last two.
func (g gauge) change(values []float64) float64 {
	if g.drift {
		return slices.Max(values) - slices.Min(values)
	}
	return slices.Min(values[len(values)-2:]) - slices.Min(values[:2])
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func brief(length time.Duration) string {
	switch {
	case length%time.Hour == 0:
		return fmt.Sprintf("%.0f h", length.Hours())
	case length%time.Minute == 0:
		return fmt.Sprintf("%.0f min", length.Minutes())
	}
	return fmt.Sprintf("%.0f s", length.Seconds())
}

func TestLedgerTellsALeakFromComingAndGoing(t *testing.T) {
	for name, test := range map[string]struct {
		gauge gauge
		// NaN is no reading.
		at    func(minute int) float64
		fault string
	}{
		"viewers come and go":  {goroutines, func(minute int) float64 { return float64(100 + minute%3*minute) }, ""},
		"a model loads":        {resident, func(minute int) float64 { return float64(200 * min(minute, 5)) }, ""},
		"memory is given back": {heap, func(minute int) float64 { return float64(100 - minute) }, ""},
		"a slow leak":          {goroutines, func(minute int) float64 { return float64(100 + minute/6 + minute%3*50) }, "Goroutines: changed by 7.0"},
		"one stray caption":    {captionDrift, func(minute int) float64 { return map[int]float64{30: 900}[minute] }, ""},
		"captions come early":  {captionDrift, func(minute int) float64 { return float64(-3 * minute) }, "Caption drift, ms: changed by 144.0"},
		"a jump that heals":    {soundDrift, func(minute int) float64 { return map[int]float64{4: 80}[minute/6] }, "Sound drift, ms: changed by 80.0"},
		"captions stop":        {captionDrift, func(minute int) float64 { return map[int]float64{9: math.NaN()}[minute/6] }, "no reading"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger(time.Hour, test.gauge)
			for minute := range 60 {
				if value := test.at(minute); !math.IsNaN(value) {
					l.note(test.gauge, time.Duration(minute)*time.Minute+time.Second, value)
				}
			}
			table, faults := l.judge()
			require.Contains(t, table, test.gauge.name)
			if test.fault == "" {
				require.Empty(t, faults)
			} else {
				require.Len(t, faults, 1)
				require.Contains(t, faults[0], test.fault)
			}
		})
	}
}
