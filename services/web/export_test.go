package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/asticode/go-astisub"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/captioner/record"
	"signwire/services/settings"
	"signwire/services/telemetry"
	"signwire/test/bustest"
)

// recordSite serves the record of the channel news, as one captioner would.
type recordSite struct {
	tb      testing.TB
	bus     bus.Channel
	handler http.Handler
	// Of the channel, ending in a slash.
	url string
	// Of the media time of the cues that it stores.
	zero time.Time
}

func newRecordSite(tb testing.TB, nats *bustest.Server, settings settings.Channel) *recordSite {
	tb.Helper()
	connection, err := bus.Join(bus.Options{Addresses: nats.URL}, telemetry.NewMetrics(), slog.New(slog.DiscardHandler))
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, connection.Close()) })
	return serveRecord(tb, connection, settings)
}

func serveRecord(tb testing.TB, connection *bus.Bus, declared settings.Channel) *recordSite {
	tb.Helper()
	metrics := telemetry.NewMetrics()
	subjects, err := connection.Channel("news")
	require.NoError(tb, err)
	site := &Site{Metrics: metrics.Handler(), Access: Access{OperatorToken: accessOperator}}
	served := &channel.Channel{Name: "news", Record: record.New(subjects)}
	served.Govern(captioner.Policy{Delay: declared.Delay})
	site.Add(served, func() settings.Channel { return declared })
	server := httptest.NewServer(site.Handler())
	tb.Cleanup(server.Close)
	return &recordSite{
		tb: tb, bus: subjects, handler: server.Config.Handler, url: server.URL + "/channels/news/",
		zero: time.Now().UTC().Truncate(time.Second).Add(-3 * time.Hour),
	}
}

// store stores a cue of one second.
func (s *recordSite) store(id, text string, start time.Duration, final bool) {
	s.tb.Helper()
	end := start + time.Second
	require.NoError(s.tb, s.bus.Publisher(bus.Cue).Store(s.tb.Context(), &pb.Cue{
		Header: &pb.Header{MediaTime: durationpb.New(end), CaptureTime: timestamppb.New(s.zero.Add(end))},
		Id:     id, Text: text, Start: durationpb.New(start), End: durationpb.New(end), Final: final, Confidence: 1,
	}, func(error) {}))
}

type responseHead struct {
	StatusCode int
	Header     http.Header
}

func (s *recordSite) get(path string) (responseHead, string) {
	s.tb.Helper()
	response, err := http.Get(s.url + path)
	require.NoError(s.tb, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.tb, err)
	return responseHead{response.StatusCode, response.Header}, string(body)
}

func (s *recordSite) body(path string) string {
	s.tb.Helper()
	_, body := s.get(path)
	return body
}

func TestExportHoldsTheFinalCuesOfAPeriod(t *testing.T) {
	t.Parallel()
	site := newRecordSite(t, bustest.Start(t), settings.Channel{})
	site.store("a", "Old", time.Hour, true)
	site.store("c", "Stored first", 151*time.Minute, true)
	site.store("e", "Stopped before it was seen", 152*time.Minute, true)
	site.store("b", "Per", 150*time.Minute, false)
	site.store("b", "Perth", 150*time.Minute, true)
	site.store("b", "Perth", 150*time.Minute, true)
	site.store("e", "", 152*time.Minute, true)
	site.store("d", "Never final", 160*time.Minute, false)
	site.store("d", "", 160*time.Minute, true)

	head := func(zero time.Time) string {
		return "WEBVTT\n\nNOTE Automatic captions. 00:00:00.000 is " + zero.Format("2006-01-02T15:04:05") + ".000Z\n\n"
	}
	old := "00:59:57.000 --> 01:00:00.000\n[automatic captions]\n\na\n01:00:00.000 --> 01:00:01.000\nOld\n\n"
	recent := "02:29:57.000 --> 02:30:00.000\n[automatic captions]\n\nb\n02:30:00.000 --> 02:30:01.000\nPerth\n\nc\n02:31:00.000 --> 02:31:01.000\nStored first\n\n"
	zero, between := site.zero, site.zero.Add(90*time.Minute)
	for query, want := range map[string]string{
		"":                                    head(zero) + recent,
		"?from=" + zero.Format(time.RFC3339):  head(zero) + old + recent,
		"?to=" + between.Format(time.RFC3339): head(zero) + old,
		"?to=" + between.In(time.FixedZone("", 10*3600)).Format(time.RFC3339): head(zero) + old,
		"?from=" + between.Format("2006-01-02T15:04:05"):                      head(zero) + recent,
		"?times=period&to=" + between.Format(time.RFC3339):                    head(zero.Add(30*time.Minute)) + "00:29:57.000 --> 00:30:00.000\n[automatic captions]\n\na\n00:30:00.000 --> 00:30:01.000\nOld\n\n",
		"?from=9999-01-01T00:00:00Z":                                          "WEBVTT\n\n",
		"?from=0001-01-01T00:00:00Z":                                          head(zero) + old + recent,
		"?from=0001-01-01T00:00:00Z&times=period":                             "times=period needs a from in 1970 or later\n",
		"?from=2026-03-02T00:00:00Z&to=2026-03-01T00:00:00Z":                  "from is later than to\n",
		"?to=noon":   "to must be a time in UTC such as 2026-03-01T08:30:00Z\n",
		"?times=utc": "times must be media or period\n",
	} {
		require.Equal(t, want, site.body("captions.vtt"+query), query)
	}
	empty, err := astisub.ReadFromTTML(strings.NewReader(site.body("captions.ttml?from=9999-01-01T00:00:00Z")))
	require.NoError(t, err)
	require.Empty(t, empty.Items)
}

func TestExportsPointOutSigningThatGotNoCaption(t *testing.T) {
	t.Parallel()
	site := newRecordSite(t, bustest.Start(t), settings.Channel{})
	site.zero = time.Now().Add(-7 * time.Second)
	site.store("a", "Perth", time.Second, true)
	require.NoError(t, site.bus.Publisher(bus.Cue).Store(t.Context(), &pb.Cue{
		Header: &pb.Header{CaptureTime: timestamppb.New(site.zero)},
		Id:     "u1500", Start: durationpb.New(1500 * time.Millisecond), End: durationpb.New(6 * time.Second), Final: true, Uncaptioned: true,
	}, func(error) {}))
	for _, format := range []string{"vtt", "srt"} {
		want := []string{"0s 1s [automatic captions]", "1s 2s Perth", "2s 6s [signing not captioned]"}
		require.Equal(t, want, throughFFmpeg(t, "-i", site.url+"captions."+format), format)
	}
	require.Regexp(t, `^{"type":"cue".*\n{"type":"uncaptioned","start":1.5,"end":6,.*"utc":.*\n$`, site.body("captions.jsonl"))
	site.follow("captions.m3u8", "[signing not captioned]", map[string]string{})
}

func TestExportKeepsCuesThatShareAnIDButNotAClock(t *testing.T) {
	t.Parallel()
	site := newRecordSite(t, bustest.Start(t), settings.Channel{})
	for _, text := range []string{"Typed with no feed", "And after a restart"} {
		site.zero = time.Now().Add(-time.Second)
		site.store("t0", text, 0, true)
	}
	require.Regexp(t, "(?s)Typed with no feed.*And after a restart", site.body("captions.srt"))
}

// timedTexts gives what go-astisub read, without the word joiners that keep SRT's text from being markup.
func timedTexts(file *astisub.Subtitles) (cues []string) {
	for _, item := range file.Items {
		var lines []string
		for _, line := range item.Lines {
			// Of WebVTT's escapes, go-astisub does not know &gt;.
			lines = append(lines, strings.NewReplacer("\u2060", "", "&gt;", ">").Replace(line.String()))
		}
		cues = append(cues, fmt.Sprint(item.StartAt, " ", item.EndAt, " ", strings.TrimSpace(strings.Join(lines, "\n"))))
	}
	return cues
}

// throughFFmpeg has ffmpeg decode subtitles, and returns the text that it would draw, as go-astisub reads that.
func throughFFmpeg(t *testing.T, input ...string) []string {
	t.Helper()
	var problems bytes.Buffer
	ffmpeg := exec.CommandContext(t.Context(), "ffmpeg", append(append([]string{"-nostdin", "-v", "error", "-copyts"}, input...), "-f", "ttml", "-")...)
	ffmpeg.Stderr = &problems
	output, err := ffmpeg.Output()
	require.NoError(t, err, problems.String())
	file, err := astisub.ReadFromTTML(bytes.NewReader(output))
	require.NoError(t, err, "%s", output)
	return timedTexts(file)
}

func TestIndependentParsersReadEveryExportBack(t *testing.T) {
	t.Parallel()
	site := newRecordSite(t, bustest.Start(t), settings.Channel{})
	want := []string{"2h29m57s 2h30m0s [automatic captions]"}
	for i, text := range []string{
		"<b>R&D</b> is 1 < 2 > 0", "&amp; &lt; &#65; stay typed", "00:00:01,000 --> 00:00:02,000", "-- not Perth\n2026", "42",
		`"Bob's" 100% ]]> </p>`, "NOTE the time\nRegion: Pilbara", "Ngāti Uluṟu… (?) 手话 🤟", "WEBVTT",
	} {
		start := 150*time.Minute + time.Duration(i)*1001*time.Millisecond
		site.store(fmt.Sprint("s", i), text, start, true)
		want = append(want, fmt.Sprint(start, " ", start+time.Second, " ", text))
	}
	for format, read := range map[string]func(io.Reader) (*astisub.Subtitles, error){
		"vtt": astisub.ReadFromWebVTT, "srt": astisub.ReadFromSRT, "ttml": astisub.ReadFromTTML,
	} {
		response, body := site.get("captions." + format)
		require.Regexp(t, "^(text/vtt|application/x-subrip|application/ttml.xml); charset=utf-8$", response.Header.Get("Content-Type"))
		file, err := read(strings.NewReader(body))
		require.NoError(t, err)
		require.Equal(t, want, timedTexts(file), format)
	}
	// ffmpeg writes TTML, and cannot read it.
	for _, format := range []string{"vtt", "srt"} {
		require.Equal(t, want, throughFFmpeg(t, "-i", site.url+"captions."+format), format)
	}

	var got []string
	for line := range strings.Lines(site.body("captions.jsonl")) {
		var cue struct {
			Type, Channel, Text string
			Start, End          json.Number
			Final               bool
			UTC, Aired          time.Time
		}
		require.NoError(t, json.Unmarshal([]byte(line), &cue))
		start, _ := time.ParseDuration(cue.Start.String() + "s")
		end, _ := time.ParseDuration(cue.End.String() + "s")
		require.Equal(t, []any{"cue", "news", true, site.zero.Add(start)}, []any{cue.Type, cue.Channel, cue.Final, cue.UTC})
		require.WithinRange(t, cue.Aired, site.zero.Add(3*time.Hour), time.Now())
		got = append(got, fmt.Sprint(start, " ", end, " ", cue.Text))
	}
	require.Equal(t, want[1:], got)
}

// watchedResponse calls a function for each write, and keeps nothing.
type watchedResponse struct {
	*httptest.ResponseRecorder
	written func()
}

func (w watchedResponse) Write(data []byte) (int, error) {
	w.written()
	return len(data), nil
}

func (s *recordSite) fill(cues int) {
	s.zero = time.Now().Add(-time.Duration(cues) * 3 * time.Second)
	for i := range cues {
		s.store(fmt.Sprint("s", i*3000), "The river at Gundagai will peak\nlate on Tuesday, the bureau says", time.Duration(i)*3*time.Second, true)
	}
}

func (s *recordSite) exportAll(written func()) {
	request := httptest.NewRequest(http.MethodGet, "/channels/news/captions.vtt?from=2000-01-01T00:00:00Z", nil)
	s.handler.ServeHTTP(watchedResponse{httptest.NewRecorder(), written}, request)
}

func TestExportIsSentWhileItIsReadAndNeverCutShortInSilence(t *testing.T) {
	t.Parallel()
	nats := bustest.Start(t)
	site := newRecordSite(t, nats, settings.Channel{})
	site.fill(2000)
	require.Equal(t, 2000, strings.Count(site.body("captions.srt?from=2000-01-01T00:00:00Z"), "Gundagai"))

	// Had the record been read before the first write, losing it then would do no harm.
	require.PanicsWithValue(t, http.ErrAbortHandler, func() { site.exportAll(nats.Stop) })
	for _, path := range []string{"captions.jsonl", "captions.m3u8", "captions/1.vtt"} {
		response, body := site.get(path)
		require.Equal(t, http.StatusServiceUnavailable, response.StatusCode, path)
		require.Equal(t, "the record of captions is out of reach\n", body)
	}
}

// BenchmarkExport reports how far the live heap rises during an export. That includes the NATS server's.
func BenchmarkExport(b *testing.B) {
	liveHeap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for _, hours := range []int{1, 24, 168} {
		b.Run(fmt.Sprint(hours, "h"), func(b *testing.B) {
			site := newRecordSite(b, bustest.Start(b), settings.Channel{})
			site.fill(hours * 1200)
			for b.Loop() {
				site.exportAll(func() {})
			}
			before, rise, writes := liveHeap(), 0.0, 0
			site.exportAll(func() {
				writes++
				if writes%10 == 1 {
					rise = max(rise, liveHeap()-before)
				}
			})
			b.ReportMetric(rise, "MiB")
		})
	}
}
