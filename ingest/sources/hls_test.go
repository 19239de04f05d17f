package sources

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/test/testkit"
)

// packageHLS has ffmpeg write a clapper of 2 s into a folder, in segments of 0.4 s. The options end with the playlist's name.
func packageHLS(t *testing.T, dir, encoding, options string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "ffmpeg", clapper("-v error -t 2 "+encoding+" -f hls -hls_time 0.4 -hls_list_size 0 "+options)...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
}

func serveHTTP(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// serveLive serves a folder, and beside it live.m3u8 with the lines that are stored in the pointer.
func serveLive(t *testing.T, dir string) (address string, lines *atomic.Pointer[string]) {
	t.Helper()
	lines = new(atomic.Pointer[string])
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(dir)))
	routes.Handle("/moved", http.RedirectHandler("/live.m3u8", http.StatusFound))
	routes.HandleFunc("/live.m3u8", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "\ufeff#EXTM3U\r\n#EXT-X-TARGETDURATION:1\r\n", strings.ReplaceAll(*lines.Load(), " ", "\r\n"))
	})
	return serveHTTP(t, routes) + "/moved?key=hunter2", lines
}

func listed(segments ...string) string {
	return "#EXTINF:0.4, " + strings.Join(segments, " #EXTINF:0.4, ") + " "
}

func TestRecordingsInHLSLoopInStep(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ encoding, options string }{
		"MPEG-TS":            {reordered + " -c:a mp2", "a.m3u8"},
		"encrypted":          {plain + " -c:a aac", "-hls_key_info_file keys a.m3u8"},
		"one file of MP4":    {reordered + " -c:a aac", "-hls_segment_type fmp4 -hls_flags single_file a.m3u8"},
		"HEVC in MP4":        {hevc + ":bframes=0 -c:a ac3", "-hls_segment_type fmp4 a.m3u8"},
		"packed sound apart": {plain + " -an", "v.m3u8"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testkit.WriteFile(t, dir, "key", "sixteen letters.")
			testkit.WriteFile(t, dir, "keys", "key\nkey\n0123456789abcdef0123456789abcdef\n")
			packageHLS(t, dir, c.encoding, c.options)
			if name == "packed sound apart" {
				writeMaster(t, dir)
			}
			began := time.Now()
			got := record(t, serveHTTP(t, http.FileServer(http.Dir(dir)))+"/a.m3u8").take(t, 50+clapFrames, 2*time.Second+clapSound)
			require.Greater(t, time.Since(began), 3*time.Second, "it plays at its own speed")
			requirePlayable(t, got.videos, 160, 90)
			got.requireInStep(t)
			require.Equal(t, name == "packed sound apart", strings.Contains(got.video, "video stream 2 of 2 (900 kbit/s)"), got.video)
		})
	}
}

// writeMaster adds sound without a container to v.m3u8, in a master playlist that also has variants that are of less use.
func writeMaster(t *testing.T, dir string) {
	t.Helper()
	// ffmpeg starts MPEG-TS at 1.4 s, and its AAC one unit before the first sample.
	frame := binary.BigEndian.AppendUint64([]byte("com.apple.streaming.transportStreamTimestamp\x00"), 126000-1920)
	tag := slices.Concat([]byte("ID3\x04\x00\x00\x00\x00\x00\x3fPRIV\x00\x00\x00\x35\x00\x00"), frame)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "s.aac"), append(tag, encoded(t, "s.aac", strings.Fields(beeps+"-t 2"))...), 0o600))
	testkit.WriteFile(t, dir, "s.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\ns.aac\n#EXT-X-ENDLIST\n")
	testkit.WriteFile(t, dir, "a.m3u8", `#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="g",NAME="described",URI="gone.m3u8"
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="g",NAME="main",DEFAULT=YES,URI="s.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=100000,CODECS="avc1.42c01e,mp4a.40.2",AUDIO="g"
gone.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=900000,CODECS="avc1.64001f,mp4a.40.2",AUDIO="g"
v.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=990000,CODECS="mp4a.40.2"
s.m3u8
`)
}

func TestLiveHLSCrossesASpliceAndAGapAndAirsNothingTwice(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	packageHLS(t, dir, plain+" -an", "-hls_segment_type fmp4 -hls_fmp4_init_filename a.mp4 a.m3u8")
	packageHLS(t, dir, plain+" -an -vf scale=64:48,setsar=1", "-hls_segment_type fmp4 -hls_fmp4_init_filename b.mp4 b.m3u8")
	address, lines := serveLive(t, dir)
	spliced := `#EXT-X-MAP:URI="a.mp4" ` + listed("a0.m4s", "a1.m4s", "a2.m4s") + `#EXT-X-DISCONTINUITY #EXT-X-MAP:URI="b.mp4" ` + listed("b0.m4s")
	lines.Store(&spliced)
	sink := record(t, address)
	videos := sink.frames(t, 30)
	requirePlayable(t, videos[:20], 160, 90)
	requirePlayable(t, videos[20:], 64, 48)
	require.Equal(t, frameTime, stepsOf(videos)[19])

	lines.Store(new(spliced + listed("gone.m4s", "b2.m4s") + "#EXT-X-ENDLIST"))
	videos, reasons := sink.await(t, func() bool { return strings.Count(sink.reasons, "the playlist has ended") >= 2 })
	require.InDelta(t, 40, len(videos), 1, "the last frame may be cut off")
	require.NotContains(t, reasons, "hunter2")
}

func TestARecordingInHLSGivesWayToTheNextEvent(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	packageHLS(t, dir, plain+" -an", "a.m3u8")
	address, lines := serveLive(t, dir)
	lines.Store(new(listed("a0.ts") + "#EXT-X-ENDLIST"))
	sink := record(t, address)
	sink.frames(t, 15)
	lines.Store(new(listed("a2.ts", "a3.ts")))
	sink.reason(t, "given way to a live feed")
	require.Len(t, sink.take(t, 15, 0).flashes(t), 1)
}

func TestHLSReadsNothingButHTTP(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	packageHLS(t, dir, plain+" -an", "a.m3u8")
	local := "file://" + filepath.Join(dir, "a0.ts")
	address, lines := serveLive(t, dir)
	failure := func(address string) error {
		source, err := OpenAddress(address, ingest.Options{})
		require.NoError(t, err)
		report, err := ingest.Probe(t.Context(), source, time.Second)
		require.Empty(t, report.Frames)
		require.NotContains(t, fmt.Sprint(source, err), "hunter2")
		return err
	}
	for text, reason := range map[string]string{
		listed(local, local): "never read",
		listed("concat:a0.ts|a1.ts", "concat:a0.ts|a1.ts"):                          "never read",
		`#EXT-X-MAP:URI="` + local + `" ` + listed("a0.ts", "a1.ts"):                "never read",
		`#EXT-X-KEY:METHOD=AES-128,URI="` + local + `" ` + listed("a0.ts", "a1.ts"): "never read",
		"#EXT-X-STREAM-INF:BANDWIDTH=1 file://" + dir + "/a.m3u8 ":                  "never read",
		listed(dir+"/a0.ts", dir+"/a1.ts"):                                          "no feed at that path",
		`#EXT-X-KEY:METHOD=SAMPLE-AES,URI="k" ` + listed("a0.ts", "a1.ts"):          "only AES-128",
		listed("a.m3u8", "a.m3u8"):                                                  "neither MPEG-TS nor",
		"":                                                                          "no segments yet",
	} {
		lines.Store(&text)
		require.ErrorContains(t, failure(address), reason, text)
	}
	require.ErrorContains(t, failure(strings.Replace(address, "moved", "a0.ts", 1)), "does not give an HLS playlist")
	require.ErrorContains(t, failure(serveHTTP(t, http.RedirectHandler(local, http.StatusFound))), "never read")
}
