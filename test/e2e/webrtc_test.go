package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

// relayStages runs ingest and the captioner alone, and returns the captioner once the channel main is live.
func relayStages(tb testing.TB, natsURL, source string) *fleettest.Service {
	tb.Helper()
	captioner := start(tb, "serve", "captioner", "--nats", natsURL, "--origin", "*")
	start(tb, "serve", "ingest", "--nats", natsURL, "--source", source)
	hangUp(tb, awaitLive(tb, wheptest.New(tb, "udp"), captioner.URL+"channels/main/whep").Session, "")
	return captioner
}

// awaitLive offers until a channel is there to watch, and then waits for a frame.
func awaitLive(tb testing.TB, viewer *wheptest.Viewer, endpoint string) *wheptest.Viewer {
	tb.Helper()
	testkit.Eventually(tb, "a live channel", func() bool { return viewer.Post(tb, endpoint) == http.StatusCreated })
	testkit.Eventually(tb, "a frame", func() bool { return len(viewer.Frames()) > 0 })
	return viewer
}

// openPlainPlayer opens testdata/whep.js on a site of its own.
func openPlainPlayer(tb testing.TB) tab {
	tb.Helper()
	script, err := os.ReadFile("testdata/whep.js")
	require.NoError(tb, err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "<!doctype html><body><script>%s</script>", script)
	}))
	tb.Cleanup(site.Close)
	return openTab(tb, site.URL, chromedp.Flag("autoplay-policy", "no-user-gesture-required"))
}

type firstPicture struct {
	After     float64
	Timestamp uint32
}

func TestLateBrowserNeedsNoKeyframeAndPlaysSoundInStep(t *testing.T) {
	t.Parallel()
	// The only keyframe is the first frame.
	clip := testkit.FFmpeg(t, "clip.mp4", strings.Fields(
		"-f lavfi -i testsrc2=s=160x90:r=10:d=95 -f lavfi -i sine=r=8000:d=95 -pix_fmt yuv420p -c:v libx264 -preset ultrafast -g 1000 -c:a aac")...)
	endpoint := relayStages(t, bustest.Start(t).URL, clip).URL + "channels/main/whep"
	early, page := awaitLive(t, wheptest.New(t, "udp"), endpoint), openPlainPlayer(t)
	testkit.Eventually(t, "two seconds of frames", func() bool { return len(early.Frames()) >= 20 })
	before := early.Frames()

	first := evaluate[firstPicture](page, fmt.Sprintf("watch(%q)", endpoint))
	require.Greater(t, first.Timestamp, before[len(before)-2].Timestamp, "it starts in the present")
	page.await("the frames from before it came", fmt.Sprintf(`received("video").then((v) => v.framesDecoded > %d)`, len(before)))
	require.Equal(t, 1, evaluate[int](page, `received("video").then((v) => v.keyFramesDecoded)`))

	// A browser knows a playout time only from sender reports, and here gives both tracks' on the sender's clock.
	page.await("sound in step with the picture", `Promise.all([received("video"), received("audio")]).then(([video, audio]) =>
		audio.totalAudioEnergy > 0 && Math.abs(video.estimatedPlayoutTimestamp - audio.estimatedPlayoutTimestamp) < 100)`)
}

func TestWHIPMakesAPrivateChannelThatOutlivesLoss(t *testing.T) {
	t.Parallel()
	captioner := start(t, "serve", "captioner", "--nats", bustest.Start(t).URL)
	whip, whep := captioner.URL+"channels/camera/whip", captioner.URL+"channels/camera/whep"
	newCamera := func() *wheptest.Camera {
		camera := wheptest.NewCamera(t, "udp", "video/H264")
		camera.Token = operatorToken
		return camera
	}
	stranger := wheptest.NewCamera(t, "udp", "video/H264")
	require.Equal(t, http.StatusUnauthorized, stranger.Post(t, whip))
	require.Equal(t, http.StatusBadRequest, newCamera().Post(t, captioner.URL+"channels/a.b/whip"))
	camera := newCamera().Publish(t, whip)
	require.Equal(t, http.StatusConflict, newCamera().Post(t, whip))

	picture, err := os.ReadFile(testkit.FFmpeg(t, "frame.h264", strings.Fields(
		"-f lavfi -i testsrc2=s=160x90 -frames:v 1 -pix_fmt yuv420p -c:v libx264 -profile:v baseline")...))
	require.NoError(t, err)
	payloads := new(codecs.H264Payloader).Payload(500, picture)
	silence := []byte{0xf8, 0xff, 0xfe}
	began, sequence, sounds := time.Now(), uint16(0), uint16(0)
	// film sends a frame, less one of its packets if asked, and the sound up to it.
	film := func(lose bool) {
		elapsed := time.Since(began)
		for i, payload := range payloads {
			sequence++
			header := rtp.Header{Version: 2, SequenceNumber: sequence, Timestamp: uint32(elapsed.Milliseconds() * 90), Marker: i == len(payloads)-1}
			if !lose || i != len(payloads)-2 {
				require.NoError(t, camera.Video.WriteRTP(&rtp.Packet{Header: header, Payload: payload}))
			}
		}
		for ; time.Duration(sounds)*20*time.Millisecond < elapsed; sounds++ {
			header := rtp.Header{Version: 2, SequenceNumber: sounds, Timestamp: 960 * uint32(sounds)}
			require.NoError(t, camera.Audio.WriteRTP(&rtp.Packet{Header: header, Payload: silence}))
		}
	}
	filmUntil := func(what string, met func() bool) {
		testkit.Eventually(t, what, func() bool {
			film(false)
			return met()
		})
	}

	viewer := wheptest.New(t, "udp")
	filmUntil("a private channel", func() bool { return viewer.Post(t, whep) == http.StatusUnauthorized })
	viewer.Token = operatorToken
	filmUntil("a live channel", func() bool { return viewer.Post(t, whep) == http.StatusCreated })
	filmUntil("picture and sound", func() bool { return len(viewer.Frames()) > 0 && len(viewer.Audio()) > 0 })
	require.Equal(t, silence, viewer.Audio()[0].Payload)

	said := len(camera.Feedback())
	film(true)
	filmUntil("a request for the packet, and then for a keyframe", func() bool {
		since := camera.Feedback()[said:]
		nack := slices.IndexFunc(since, isA[*rtcp.TransportLayerNack])
		return nack >= 0 && slices.ContainsFunc(since[nack:], isA[*rtcp.PictureLossIndication])
	})
	shown := len(viewer.Frames())
	filmUntil("the picture again", func() bool { return len(viewer.Frames()) > shown })
	for _, frame := range viewer.Frames() {
		require.Equal(t, picture[len(picture)-1000:], frame.AnnexB[len(frame.AnnexB)-1000:], "no damaged frame goes to air")
	}

	require.Equal(t, http.StatusUnauthorized, hangUp(t, camera.Session, ""))
	require.Equal(t, http.StatusOK, hangUp(t, camera.Session, operatorToken))
	testkit.Eventually(t, "the channel's end", func() bool { return wheptest.New(t, "udp").Post(t, whep) == http.StatusNotFound })
	newCamera().Publish(t, whip)
	captioner.Stop(t)
}

func TestWHEPSessionOfAProtectedChannelFromAnotherSite(t *testing.T) {
	t.Parallel()
	const token = "a+viewer/token+of+the+tests=="
	nats := bustest.Start(t)
	clip := testkit.FFmpeg(t, "clip.mp4", strings.Fields("-f lavfi -i testsrc2=s=160x90:d=1 -pix_fmt yuv420p -c:v libx264 -bf 0")...)
	var captioner *fleettest.Service
	for _, name := range []string{"ingest", "captioner"} {
		command := fleettest.Signwire(t, "serve", name, "--nats", nats.URL, "--source", clip)
		command.Env = append(command.Env, "SIGNWIRE_VIEWER_TOKEN="+token, "SIGNWIRE_ORIGIN=https://station.example")
		captioner = fleettest.Start(t, command)
	}
	endpoint := captioner.URL + "channels/main/whep"
	byHeader := wheptest.New(t, "udp")
	byHeader.Token = token
	awaitLive(t, byHeader, endpoint)
	require.Equal(t, http.StatusUnauthorized, wheptest.New(t, "udp").Post(t, endpoint))

	preflight := sessionRequest(t, http.MethodOptions, byHeader.Session, "")
	require.Equal(t, http.StatusNoContent, preflight.StatusCode)
	require.Equal(t, "https://station.example", preflight.Header.Get("Access-Control-Allow-Origin"))
	require.Regexp(t, "DELETE.*PATCH", preflight.Header.Get("Access-Control-Allow-Methods"))
	require.Regexp(t, "Authorization.*Content-Type.*If-Match", preflight.Header.Get("Access-Control-Allow-Headers"))
	trickle := sessionRequest(t, http.MethodPatch, byHeader.Session, token)
	require.Equal(t, http.StatusNoContent, trickle.StatusCode)
	require.Contains(t, trickle.Header.Get("Access-Control-Expose-Headers"), "Location")
	require.Equal(t, http.StatusUnauthorized, hangUp(t, byHeader.Session, ""))
	require.Equal(t, http.StatusOK, hangUp(t, byHeader.Session, token))

	byAddress := awaitLive(t, wheptest.New(t, "udp"), endpoint+"?token="+token)
	require.Equal(t, http.StatusOK, hangUp(t, byAddress.Session, ""))
}

func isA[P rtcp.Packet](packet rtcp.Packet) bool {
	_, found := packet.(P)
	return found
}

type sessionReply struct {
	StatusCode int
	Header     http.Header
}

func sessionRequest(t testing.TB, method, session, token string) sessionReply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, session, strings.NewReader("a=end-of-candidates\r\n"))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/trickle-ice-sdpfrag")
	request.Header.Set("Authorization", "Bearer "+token)
	if strings.Contains(session, "/whep/") {
		request.Header.Set("Origin", "https://station.example")
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return sessionReply{response.StatusCode, response.Header}
}

func hangUp(t testing.TB, session, token string) int {
	t.Helper()
	return sessionRequest(t, http.MethodDelete, session, token).StatusCode
}
