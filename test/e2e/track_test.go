package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/captioner/subtitle"
	"signwire/test/browsertest"
)

// trackTexts loads a file into a track element, and gives the text that the browser would draw for each cue.
const trackTexts = `new Promise((resolve, reject) => {
  const track = document.querySelector("track");
  track.onload = () => resolve([...track.track.cues].map((cue) => cue.getCueAsHTML().textContent));
  track.onerror = () => reject(new Error("the track did not load"));
  track.track.mode = "hidden";
})`

func TestABrowsersOwnPlayerShowsTheLabelTheDoubtsAndTheNotice(t *testing.T) {
	var format subtitle.Format
	require.NoError(t, format.UnmarshalText([]byte("vtt")))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/captions.vtt" {
			_, _ = fmt.Fprint(w, `<!doctype html><video><track src="captions.vtt"></video>`)
			return
		}
		w.Header().Set("Content-Type", format.MediaType)
		file, err := format.NewWriter(w, "Not for viewers.")
		assert.NoError(t, err)
		assert.NoError(t, file.Write(subtitle.Cue{Start: 2 * time.Second, End: 4 * time.Second, Text: "I like cut.", Doubtful: []bool{false, false, true}}))
		assert.NoError(t, file.Write(subtitle.Cue{Kind: subtitle.Uncaptioned, Start: 4 * time.Second, End: 8 * time.Second, Text: subtitle.UncaptionedNotice}))
		assert.NoError(t, file.Close())
	}))
	defer site.Close()

	browser := browsertest.OpenChromium(t)
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(site.URL)))
	texts, err := chromedp.Run(browser, chromedp.Evaluate[[]string](trackTexts, chromedp.EvalAwaitPromise))
	require.NoError(t, err)
	require.Equal(t, []string{"[automatic captions]", "I like cut[?].", "[signing not captioned]"}, texts)
}
