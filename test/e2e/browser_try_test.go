package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

func TestANameSpelledToTheWebcamIsCaptioned(t *testing.T) {
	// Played slowly, because the browser's encoder shares the CPU with the tracker, which must not skip a frame.
	camera := testkit.FFmpeg(t, "camera.y4m", "-r", "10", "-i", drawn(t, bulletin.Plain("SAM")).Path)
	run := fleettest.Start(t, without(t, fleettest.Signwire(t, "run", feedtest.Start(t).URL("news"), "--no-scene"), languageModel))
	page := openTab(t, run.URL+"try#token="+operatorToken,
		chromedp.Flag("use-fake-device-for-media-stream", true), chromedp.Flag("use-file-for-fake-video-capture", camera))
	page.await("the camera's button", `document.activeElement.id === "camera"`)
	require.Equal(t, run.URL+"try", evaluate[string](page, `location.href`))
	evaluate[bool](page, `Promise.all([...document.querySelectorAll("#alphabet img")].map((img) => Object.assign(img, { loading: "eager" }).decode())).then(() => true)`)
	require.Equal(t, 26, evaluate[int](page, `[...document.querySelectorAll("#alphabet img")].filter((img) => img.naturalWidth === 320).length`))
	page.audit("try")

	page.doubleClick("#camera")
	page.awaitFrames()
	require.Equal(t, 640, evaluate[int](page, `document.querySelector("video").videoWidth`))
	page.noteCaptions()
	page.awaitText("advice", "You are in view")
	page.awaitCaption("the name", func(text string) bool { return fleettest.Holds(text, "SAM") })
	_, listed := run.Get(t, "channels")
	require.NotContains(t, listed, "try-")
	page.audit("trying")

	aired := func() bool {
		return strings.Contains(run.Ask(t, operatorToken, "GET api/channels", http.StatusOK), "try-")
	}
	require.True(t, aired())
	page.press(kb.Enter)
	page.awaitText("advice", "The camera is off")
	testkit.Eventually(t, "the channel's end", func() bool { return !aired() })

	evaluate[bool](page, `navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotAllowedError")); true`)
	page.press(kb.Enter)
	page.awaitText("fault", "may not use the camera")

	page.visit(run.URL)
	page.awaitText("try", "Try it yourself")
	page.beforeEachPage(`delete Navigator.prototype.mediaDevices`)
	page.visit(run.URL + "try")
	page.awaitText("no-camera", "only to pages on HTTPS")
	page.visit(run.URL)
	require.True(t, evaluate[bool](page, `document.getElementById("try").hidden`))
	run.Stop(t)
}
