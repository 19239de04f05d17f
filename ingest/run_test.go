package ingest

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"signwire/internal/feedtest"
	"signwire/internal/testkit"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func pattern(arguments string) []string {
	return strings.Fields("-f lavfi -i testsrc2=s=160x120:r=25 -pix_fmt yuv420p -g 10 " + arguments)
}

// recorder is a sink that keeps everything.
type recorder struct {
	mutex   sync.Mutex
	videos  []*pb.Video
	arrived []time.Time
	reasons string
}

func (r *recorder) Video(video *pb.Video, arrived time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.videos, r.arrived = append(r.videos, video), append(r.arrived, arrived)
}

func (r *recorder) Waiting(reason string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.reasons += reason + "\n"
}

// await waits for a condition, and returns what there was then.
func (r *recorder) await(t *testing.T, met func() bool) (videos []*pb.Video, reasons string) {
	t.Helper()
	deadline := time.After(feedtest.Patience)
	for done := false; !done; {
		r.mutex.Lock()
		done, videos, reasons = met(), r.videos, r.reasons
		r.mutex.Unlock()
		select {
		case <-time.After(10 * time.Millisecond):
		case <-deadline:
			t.Fatalf("gave up with %d frames, after:\n%s", len(videos), reasons)
		}
	}
	return videos, reasons
}

func (r *recorder) frames(t *testing.T, count int) []*pb.Video {
	t.Helper()
	videos, _ := r.await(t, func() bool { return len(r.videos) >= count })
	return videos[:count]
}

func (r *recorder) reason(t *testing.T, text string) (videos []*pb.Video, reasons string) {
	t.Helper()
	return r.await(t, func() bool { return strings.Contains(r.reasons, text) })
}

func record(t *testing.T, address string) *recorder {
	t.Helper()
	source, err := Open(t.Context(), address)
	require.NoError(t, err)
	var sink recorder
	var running sync.WaitGroup
	running.Go(func() { Run(t.Context(), source, NewClock(time.Time{}), &sink) })
	t.Cleanup(running.Wait)
	return &sink
}

func timeOf(video *pb.Video) time.Duration { return video.GetHeader().GetMediaTime().AsDuration() }

// requirePlayable decodes the frames, and checks that they are 25 a second of the given size.
// It returns their H.264 profile.
func requirePlayable(t *testing.T, videos []*pb.Video, width, height int) uint8 {
	t.Helper()
	require.True(t, videos[0].Keyframe)
	var units h264.AnnexB
	require.NoError(t, units.Unmarshal(videos[0].Data))
	var sps h264.SPS
	require.NoError(t, sps.Unmarshal(units[0]))
	require.True(t, playable(&sps))

	ctx, cancel := context.WithTimeout(t.Context(), feedtest.Patience)
	defer cancel()
	decoder, err := video.NewDecoder(ctx)
	require.NoError(t, err)
	var writing sync.WaitGroup
	defer writing.Wait()
	defer decoder.Close()
	writing.Go(func() {
		for _, v := range videos {
			_ = decoder.Write(v.Data, timeOf(v))
		}
	})
	var steps []time.Duration
	for i, v := range videos[:len(videos)-2] {
		frame, err := decoder.Next()
		require.NoError(t, err)
		require.Equal(t, timeOf(v), frame.Time)
		require.Equal(t, [2]int{width, height}, [2]int{frame.Image.Rect.Dx(), frame.Image.Rect.Dy()})
		steps = append(steps, timeOf(videos[i+1])-timeOf(v))
	}
	require.Equal(t, slices.Repeat([]time.Duration{40 * time.Millisecond}, len(steps)), steps)
	return sps.ProfileIdc
}

func TestFeedsOfEveryCodecPlay(t *testing.T) {
	for name, c := range map[string]struct {
		encoding  string
		width     int
		untouched bool
	}{
		"H.264":                   {"-c:v libx264 -bf 0", 160, true},
		"H.264 with B-frames":     {"-c:v libx264 -x264-params b-adapt=0", 160, false},
		"H.264 with open GOPs":    {"-c:v libx264 -x264-params b-adapt=0:open-gop=1", 160, false},
		"H.264 interlaced":        {"-c:v libx264 -bf 0 -flags +ildct -vf setfield=tff", 160, false},
		"H.264 with wide pixels":  {"-c:v libx264 -bf 0 -vf setsar=2", 320, false},
		"H.264 4:2:2 beside AAC":  {"-c:v libx264 -bf 0 -pix_fmt yuv422p -filter_complex sine -c:a aac", 160, false},
		"H.265":                   {"-c:v libx265 -preset ultrafast -x265-params log-level=none", 160, false},
		"MPEG-2":                  {"-c:v mpeg2video -bf 2", 160, false},
		"MPEG-4":                  {"-c:v mpeg4", 160, false},
		"VP8":                     {"-c:v libvpx -deadline realtime", 160, false},
		"Motion JPEG from camera": {"-c:v mjpeg -pix_fmt yuvj420p -huffman default -force_duplicated_matrix 1", 160, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := feedtest.Start(t)
			server.Publish(t, "news", pattern(c.encoding)...)
			// The first second may lack frames that refer to ones before the connection.
			videos := record(t, server.URL("news")).frames(t, 60)
			videos = videos[1+slices.IndexFunc(videos[1:], (*pb.Video).GetKeyframe):]
			profile := requirePlayable(t, videos, c.width, 120)
			require.Equal(t, c.untouched, profile == profileHigh, "the transcoder makes Baseline")
		})
	}
}

func TestFeedThatIsLateAndDropsComesBackOnTheSameClock(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t)
	sink := record(t, server.URL("news"))
	sink.reason(t, "no feed at that path")

	stop := server.Publish(t, "news", pattern("-c:v libx264 -bf 0")...)
	sink.frames(t, 10)
	stop()
	before, _ := sink.reason(t, "the connection was lost")

	stop = server.Publish(t, "news", "-f", "lavfi", "-i", "sine", "-c:a", "aac")
	sink.reason(t, "the feed has no video")
	stop()

	server.Publish(t, "news", pattern("-c:v libx264 -bf 0 -s 320x240")...)
	after := sink.frames(t, len(before)+10)[len(before):]
	requirePlayable(t, after, 320, 240)
	gap := timeOf(after[0]) - timeOf(before[len(before)-1])
	require.Greater(t, gap, firstRetry)
}

func TestFeedThatGoesSilentIsDialledAgain(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t)
	// The sound goes on, so the server keeps the feed.
	server.Publish(t, "news", strings.Fields("-f lavfi -i sine -f lavfi -i testsrc2=s=160x120:d=1 "+
		"-pix_fmt yuv420p -c:v libx264 -bf 0 -max_interleave_delta 1")...)
	record(t, server.URL("news")).reason(t, "sent no video for 5s")
}

func TestLateKeyframeIsWaitedFor(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t)
	server.Publish(t, "news", pattern("-c:v libx264 -bf 0 -tune zerolatency -g 10000 -sc_threshold 0")...)
	// The first reader may be in time for the only keyframe. It shows that the keyframe has passed.
	first := record(t, server.URL("news"))
	first.await(t, func() bool { return len(first.videos) > 0 || strings.Contains(first.reasons, "keyframe") })
	record(t, server.URL("news")).reason(t, "waiting for a keyframe")
}

func TestPasswordLogsInAndIsNeverShown(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t)
	server.Publish(t, "private", pattern("-c:v libx264 -bf 0")...)
	address := func(password string) string {
		return "rtsp://" + url.UserPassword(feedtest.User, password).String() + "@" + server.Address + "/private"
	}
	record(t, address(feedtest.Password)).frames(t, 1)

	_, reasons := record(t, address("hunter2")).reason(t, "refused the user name or password")
	require.NotContains(t, reasons, "hunter2")

	for _, bare := range []string{"hunter#2", "hunter%2", "hunter/2", "1234/hunter", "12?hunter"} {
		_, err := Open(t.Context(), "rtsp://viewer:"+bare+"@"+server.Address+"/private")
		require.ErrorContains(t, err, "write @ as %40")
		require.NotContains(t, err.Error(), "hunter")
	}
	_, err := Open(t.Context(), "rtps://viewer:hunter2@"+server.Address)
	require.EqualError(t, err, "the source's address must start with rtsp:// or rtsps://")
}

func TestFilesLoopAtTheirOwnSpeed(t *testing.T) {
	for name, c := range map[string]struct {
		encoding      string
		width, height int
		untouched     bool
	}{
		"plain.mp4":       {"-bf 0", 160, 120, true},
		"-b frames:1.mkv": {"-c:v libx264", 160, 120, false},
		"broadcast.ts":    {"-c:v mpeg2video -flags +ildct -vf setfield=tff,setdar=16/9", 214, 120, false},
		"odd.avi":         {"-c:v ffv1 -pix_fmt gray -vf scale=161:121,setsar=1", 162, 122, false},
		"phone.mov":       {"-bf 0", 120, 160, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := testkit.FFmpeg(t, name, pattern("-t 1 "+c.encoding)...)
			if name == "phone.mov" {
				path = rotated(t, path)
			}
			began := time.Now()
			videos := record(t, path).frames(t, 40)
			require.GreaterOrEqual(t, time.Since(began), timeOf(videos[39]))
			require.Zero(t, timeOf(videos[0]))
			require.Equal(t, c.untouched, requirePlayable(t, videos, c.width, c.height) == profileHigh)
		})
	}
}

// rotated turns the matrix in a movie's track header by 90 degrees. ffmpeg's options for that differ between versions.
func rotated(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	const matrixOffset = 44
	matrix := data[strings.LastIndex(string(data), "tkhd")+matrixOffset:]
	copy(matrix, "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestBadFileIsRefusedByName(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "news.mp4")
	_, err := Open(t.Context(), missing)
	require.EqualError(t, err, missing+": no such file")

	sound := testkit.FFmpeg(t, "sound.wav", "-f", "lavfi", "-i", "sine=d=1")
	_, err = Open(t.Context(), sound)
	require.EqualError(t, err, sound+": the file has no video")
}
