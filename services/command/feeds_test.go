package command

import (
	"encoding/binary"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/internal/video"
	"signwire/services/bulletin"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

// These tests read what ingest makes of a feed as a file, so that a busy machine sheds no frame and gets the same answer.

const (
	spelledWord = "PERTH"
	quickH264   = " -pix_fmt yuv420p -c:v libx264 -preset ultrafast -crf 20 "
	// tail makes a feed go on past the part that is kept.
	tail = ",tpad=stop_mode=clone:stop_duration=1"
)

func spelledBulletin(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bulletin.mp4")
	_, err := bulletin.Plain(spelledWord).Render(t.Context(), path)
	require.NoError(t, err)
	return path
}

func served(t *testing.T, arguments ...string) string {
	t.Helper()
	return "rtsp://" + rtsptest.Serve(t, rtsptest.Encode(t, arguments...), rtsptest.Options{}) + "/news"
}

// ingested plays addresses side by side, and returns for each a file of the frames that its viewers would get.
func ingested(t *testing.T, length time.Duration, addresses ...string) (paths []string) {
	t.Helper()
	const ivfHeader = "DKIF\x00\x00\x20\x00H264\x00\x00\x00\x00\x40\x42\x0f\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	probe := func(address string) (ingest.Report, error) {
		source, err := sources.Open(t.Context(), address, ingest.Options{})
		if err != nil {
			return ingest.Report{}, err
		}
		return ingest.Probe(t.Context(), source, length)
	}
	reports, failures := make([]ingest.Report, len(addresses)), make([]error, len(addresses))
	var playing sync.WaitGroup
	for i, source := range addresses {
		playing.Go(func() { reports[i], failures[i] = probe(source) })
	}
	playing.Wait()
	for i, source := range addresses {
		if failures[i] != nil { // The machine was too slow for all at once.
			reports[i], failures[i] = probe(source)
		}
		require.NoError(t, failures[i])
		t.Logf("%s: %s", reports[i].Picture, reports[i].Video)
		data := []byte(ivfHeader)
		for _, frame := range reports[i].Frames {
			data = binary.LittleEndian.AppendUint32(data, uint32(len(frame.Data)))
			data = append(binary.LittleEndian.AppendUint64(data, uint64(timeOf(frame).Microseconds())), frame.Data...)
		}
		paths = append(paths, testkit.TempFile(t, "ingested.ivf", data))
	}
	return paths
}

type fileCue struct {
	Type, File, Text string
	Start            float64
}

func cuesOf(t *testing.T, arguments ...string) map[string][]fileCue {
	t.Helper()
	status, stdout, stderr := runCaption(t, append(arguments, "--format=jsonl")...)
	require.Zero(t, status, stderr)
	cues := map[string][]fileCue{}
	for line := range strings.Lines(stdout) {
		var cue fileCue
		require.NoError(t, json.Unmarshal([]byte(line), &cue))
		if cue.Type == "cue" {
			cues[cue.File] = append(cues[cue.File], cue)
		}
	}
	return cues
}

func TestBroadcastFormatsAreReadAsThePlainPicture(t *testing.T) {
	plain := spelledBulletin(t)
	file, err := video.OpenFile(t.Context(), plain)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	from := func(filters, encoding string) []string {
		return append([]string{"-i", plain}, strings.Fields("-vf "+filters+tail+encoding)...)
	}
	// Each second field comes from the next frame, so that whatever moves is combed.
	const fields = "fps=50,trim=start_frame=1,interlace=lowpass=0,setpts=N/25/TB"

	sideways := testkit.ReadFile(t, testkit.FFmpeg(t, "phone.mov", from("scale=640:360,transpose=cclock", quickH264)...))
	const matrixOffset, quarterTurn = 44, "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00"
	copy(sideways[strings.LastIndex(string(sideways), "tkhd")+matrixOffset:], quarterTurn)

	formats := []string{"1080i50", "576i with wide pixels", "29.97 a second", "50 a second, with B-frames", "a rotation tag"}
	paths := ingested(t, file.Duration()-time.Second/25,
		served(t, from("scale=1920:1080:flags=fast_bilinear,"+fields, quickH264+"-flags +ildct")...),
		served(t, from("scale=720:576,setdar=16/9,"+fields, " -c:v mpeg2video -q:v 3 -flags +ildct+ilme")...),
		served(t, from("scale=640:360,fps=30000/1001", quickH264)...),
		served(t, from("scale=640:360,fps=50", quickH264+"-bf 2")...),
		testkit.TempFile(t, "phone.mov", sideways))

	cues := cuesOf(t, append(paths, plain, "--no-scene")...)
	require.Len(t, cues[plain], 1)
	want := cues[plain][0]
	require.Equal(t, spelledWord, strings.ToUpper(want.Text))
	for i, path := range paths {
		require.Len(t, cues[path], 1, formats[i])
		require.Equal(t, want.Text, cues[path][0].Text, formats[i])
		require.InDelta(t, want.Start, cues[path][0].Start, 0.3, formats[i])
	}
}

func TestPicturesWithoutSigningGetNoCaptions(t *testing.T) {
	const length = 4 * time.Second
	drawn := spelledBulletin(t)
	// A figure at rest beside a headline sways, and its mouth opens and shuts.
	const talking = "trim=end_frame=1,scale=640:360,loop=124:1,setpts=N/25/TB," +
		"drawbox=444:127:13:5:0x401818:fill:enable='lt(mod(n,6),3)',rotate=0.02*sin(2*t)"
	inputs := [][]string{
		strings.Fields("-f lavfi -i smptehdbars=s=640x360:d=5"),
		strings.Fields("-f lavfi -i color=black:s=640x360:d=5"),
		// An advertisement: large words, fast motion and cuts.
		{"-i", drawn, "-f", "lavfi", "-i", "testsrc2=s=640x360:d=5", "-filter_complex",
			"[0]trim=end_frame=1,crop=iw/2:ih/2:0:0,scale=400:225[words];[1]negate=enable='lt(mod(t,2),1)'[back];[back][words]overlay=120+100*sin(3*t):60"},
		{"-i", drawn, "-vf", talking},
	}
	var addresses []string
	for _, input := range inputs {
		addresses = append(addresses, served(t, slices.Concat(input, strings.Fields(quickH264))...))
	}
	require.Empty(t, cuesOf(t, ingested(t, length, addresses...)...))
}
