package fleettest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// Metrics is the text of one scrape.
type Metrics string

// Scrape reads the metrics of the service at an address, which ends in a slash.
func Scrape(tb testing.TB, site string) Metrics {
	tb.Helper()
	status, body := Request(tb, http.MethodGet, site+"metrics", "", "")
	require.Equal(tb, http.StatusOK, status, body)
	return Metrics(body)
}

// Series returns the lines of a metric that have all of some labels, each written as name="value".
func (m Metrics) Series(name string, labels ...string) (lines []string) {
	for line := range strings.Lines(string(m)) {
		wanted := strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")
		for _, label := range labels {
			wanted = wanted && strings.Contains(line, label)
		}
		if wanted {
			lines = append(lines, line)
		}
	}
	return lines
}

// Sum adds up the values of [Metrics.Series].
func (m Metrics) Sum(name string, labels ...string) (total float64) {
	for _, line := range m.Series(name, labels...) {
		total += testkit.NumberAfter(line[strings.LastIndexByte(line, ' '):], "")
	}
	return total
}

// Metric returns the value of a series, written as a scrape writes it, or 0 if there is none yet.
func (s *Service) Metric(tb testing.TB, series string) float64 {
	tb.Helper()
	return Scrape(tb, s.URL).Sum(series)
}

// AwaitMore waits until the service has published another few of a channel's messages of a kind.
func (s *Service) AwaitMore(tb testing.TB, channel, kind string) {
	tb.Helper()
	series := fmt.Sprintf("signwire_messages_total{channel=%q,kind=%q}", channel, kind)
	before := s.Metric(tb, series)
	testkit.Eventually(tb, series, func() bool { return s.Metric(tb, series) > before+3 })
}
