package chaos

import (
	"context"
	"slices"
	"time"

	"signwire/test/browsertest"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// noteWhatIsShown keeps the times at which the picture moved and a new caption came, in milliseconds.
const noteWhatIsShown = `{
	window.shown = { frames: [], captions: [] };
	let count = 0, text = "";
	setInterval(() => {
		const frames = document.querySelector("video")?.getVideoPlaybackQuality().totalVideoFrames ?? 0;
		const caption = document.getElementById("captions")?.textContent ?? "";
		if (frames && frames !== count) shown.frames.push(Date.now());
		if (caption && caption !== text) shown.captions.push(Date.now());
		[count, text] = [frames, caption];
	}, 25);
	true;
}`

// browser is the viewers' page in Chromium, behind the balancer. Nothing reloads it.
type browser struct {
	t   *trial
	ctx context.Context
	// earlier counts the transcript's sentences from before the page opened. A feed that was cut began its script
	// again, so one of them may rightly follow itself.
	earlier int
}

// openBrowser returns once the page shows the picture from one captioner.
func (t *trial) openBrowser(from *replica) browser {
	ctx := browsertest.OpenChromium(t)
	t.balancer.steer(t.T, from.URL)
	defer t.balancer.steer(t.T, "")
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(t.balancer.URL)))
	b := browser{t: t, ctx: ctx}
	evaluate[bool](b, noteWhatIsShown)
	await(t.T, "the picture in the browser", func() bool { return len(b.times("frames")) > 5 })
	await(t.T, "the transcript from the record", func() bool {
		b.earlier = len(b.transcript())
		return b.earlier > 0
	})
	return b
}

func (b browser) transcript() []string {
	return evaluate[[]string](b, `[...document.querySelectorAll("#transcript p > span")].map((entry) => entry.textContent)`)
}

func evaluate[T any](b browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

func (b browser) times(of string) (times []time.Time) {
	for _, milliseconds := range evaluate[[]int64](b, "shown."+of) {
		times = append(times, time.UnixMilli(milliseconds))
	}
	return times
}

// recovery returns the longest time for which the picture has stood still since the fault, and when the first caption
// came after that. It also checks that the transcript has no sentence twice.
func (b browser) recovery() (still time.Duration, captioned time.Time) {
	still, moved := longestPause(b.times("frames"), b.t.struck)
	await(b.t.T, "a caption in the browser", func() bool {
		captions := b.times("captions")
		at := slices.IndexFunc(captions, moved.Before)
		if at >= 0 {
			captioned = captions[at]
		}
		return at >= 0
	})
	transcript := b.transcript()
	require.GreaterOrEqual(b.t, len(transcript), b.earlier, "the browser's transcript has lost sentences")
	transcript = transcript[b.earlier-1:]
	assert.Equal(b.t, slices.Compact(slices.Clone(transcript)), transcript, "the browser's transcript")
	return still, captioned
}
