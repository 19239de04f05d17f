package e2e

import (
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

const captionLook = `(({ color, backgroundColor }) => [color, backgroundColor, Object.values(player.dataset).join(" ")])(
	getComputedStyle(document.querySelector(".band")))`

func TestTheViewersPage(t *testing.T) {
	t.Parallel()
	s := openStudio(t, leastDelay)
	page := openTab(t, s.URL)
	page.awaitFrames()

	page.step("shows each cue on its frames", showsEachCueOnItsFrames)
	page.step("says why there are no captions", func(_ *testing.T, page tab) {
		s.signing.Store(true)
		page.awaitText("notice", "[signing not captioned]")
		s.signing.Store(false)
		s.translatorDown.Store(true)
		page.awaitText("notice", "Captions are down")
		s.translatorDown.Store(false)
		page.await("no notice", `document.getElementById("notice").textContent === ""`)
	})
	page.step("shows text as text, and marks doubt by shape", func(t *testing.T, page tab) {
		// It is signed for so long that it stays on screen through the steps that follow.
		s.sign(t, "s1", "Heavy rain will reach Perth|Perch and <i>Albany</i> on Thursday.", 0, 10*time.Minute)
		page.awaitText("captions", "<i>Albany</i>")
		page.awaitText("transcript", "(doubtful)")
		require.Equal(t, []string{"Perth", "italic", "dotted"}, evaluate[[]string](page, `(word =>
			[word.textContent, getComputedStyle(word).fontStyle, getComputedStyle(word).textDecorationStyle])(captions.querySelector(".doubtful"))`))
		require.Equal(t, []string{studioTitle, "Subscribers"}, evaluate[[]string](page, `[...document.querySelectorAll("nav a")].map((a) => a.textContent)`))
		require.Contains(t, page.saved("#save"), "Heavy rain will reach")
		page.audit("viewer")
	})
	page.step("is worked from the keyboard, and remembers", func(t *testing.T, page tab) {
		page.resize(desktop)
		page.do(chromedp.Reload())
		page.awaitText("captions", "Heavy rain")
		page.press(kb.Tab + kb.Enter)
		for _, id := range []string{"play", "sound", "volume", "show-tracking", "show-marks", "show-settings", "full-screen", "save", "transcript"} {
			page.press(kb.Tab)
			require.Equal(t, id, page.focused())
		}
		page.do(chromedp.Focus(chromedp.CSS("#play")))
		page.press("k")
		page.await("a pause", `document.querySelector("video").paused`)
		page.press("km")
		page.await("the tone", `{
			if (!window.ear) {
				const sound = new AudioContext();
				sound.createMediaStreamSource(document.querySelector("video").srcObject).connect((window.ear = sound.createAnalyser()));
			}
			const samples = new Float32Array(ear.fftSize), { muted, paused } = document.querySelector("video");
			ear.getFloatTimeDomainData(samples);
			!muted && !paused && Math.max(...samples) > 0.03;
		}`)

		// Large, yellow, and above. A white background would hide yellow text, which gives way.
		page.press("c" + kb.ArrowDown + kb.Tab + kb.ArrowDown + kb.Tab + "w" + kb.Tab + kb.ArrowDown)
		chosen := []string{"rgb(0, 0, 0)", "rgb(255, 255, 255)", "large black white above"}
		require.Equal(t, chosen, evaluate[[]string](page, captionLook))
		page.audit("settings")
		page.press(kb.Escape)
		require.Equal(t, "show-settings", page.focused())
		page.do(chromedp.Reload())
		page.awaitFrames()
		require.Equal(t, chosen, evaluate[[]string](page, captionLook))
	})
	page.step("keeps captions in view and off the picture", func(t *testing.T, page tab) {
		page.awaitText("captions", "Heavy rain")
		for _, size := range []viewport{phone, phoneSideways, desktop} {
			page.resize(size)
			require.Empty(t, evaluate[[]string](page, misplacedCaptions), size)
		}
		page.do(chromedp.Focus(chromedp.CSS("#play")))
		page.press("f")
		page.await("full screen", `!!document.fullscreenElement?.matches(".filling:has(#captions)")`)
		require.Empty(t, evaluate[[]string](page, misplacedCaptions))
		page.screenshot("full-screen")
		page.press("f")
		page.await("the page again", `!document.fullscreenElement`)
	})
	page.step("gives readable colours whatever is chosen", func(t *testing.T, page tab) {
		require.GreaterOrEqual(t, evaluate[float64](page, leastContrast), 7.0)
	})
	page.step("asks for a protected channel's token", func(t *testing.T, page tab) {
		page.visit(s.URL + "?channel=subscribers")
		page.awaitText("token-form", "This channel needs a token")
		page.do(chromedp.Focus(chromedp.CSS("#token")))
		page.press("wrong" + kb.Enter)
		page.awaitText("token-error", "not accepted")
		page.audit("token")
		page.press(subscriberToken + kb.Enter)
		page.awaitFrames()
		require.NotContains(t, evaluate[string](page, `document.documentElement.outerHTML + location + token.value`), subscriberToken)
		require.Contains(t, page.saved("#save"), "WEBVTT")
	})
	page.step("waits for a channel that is not there", func(_ *testing.T, page tab) {
		page.visit(s.URL + "?channel=" + url.QueryEscape(`"><img src=x>`))
		page.awaitText("outage", "not on air")
	})
}

// misplacedCaptions tries every size in every position, and lists those that meet the picture or leave the player.
const misplacedCaptions = `{
	const set = (name, value) => Object.assign(document.getElementById("caption-" + name), { value }).dispatchEvent(new Event("change"));
	const values = (name) => [...document.getElementById("caption-" + name).options].map((option) => option.value);
	values("size").flatMap((size) => values("position").flatMap((position) => {
		set("size", size);
		set("position", position);
		const [text, video, frame] = ["#captions", "video", "#player"].map((selector) => document.querySelector(selector).getBoundingClientRect());
		const clear = position === "above" ? text.bottom <= video.top : text.top >= video.bottom;
		const within = text.top >= frame.top && text.bottom <= frame.bottom && frame.height <= innerHeight && captions.scrollWidth <= text.width + 1;
		return clear && within && video.height >= 100 ? [] : [size + " " + position];
	}));
}`

// leastContrast tries every colour with every background, by WCAG's formula.
const leastContrast = `{
	const fields = ["colour", "background"].map((name) => document.getElementById("caption-" + name));
	const luminance = (colour) => colour.match(/\d+/g).map((c) => c / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	Math.min(...[...fields[0].options].flatMap((colour) => [...fields[1].options].map((background) => {
		[colour, background].forEach(({ value }, i) => Object.assign(fields[i], { value }).dispatchEvent(new Event("change")));
		const [ink, paper] = [getComputedStyle(captions).color, getComputedStyle(document.querySelector(".band")).backgroundColor].map(luminance);
		return Math.max(ink / paper, paper / ink);
	})));
}`

func showsEachCueOnItsFrames(t *testing.T, page tab) {
	shown := evaluate[[]string](page, `(async () => {
		const { Captions } = await import("/page/captions.js");
		const box = document.createElement("div"), captions = new Captions(box), shown = [];
		const take = (id, final, rtp_start, rtp_clear, ...texts) => captions.take({
			id, final, rtp_start, rtp_clear, start: id.charCodeAt(0), lines: texts.map((text) => [{ text, doubtful: text === "Bob" }]),
		});
		const look = (frame) => { captions.draw(frame); shown.push(box.innerHTML.replace(/<.?div>|<.?span>/g, "|").replace(/\|+/g, "|")); };
		const wrap = 2 ** 32;
		take("a", false, wrap - 3600, 7200, "Per");
		look(wrap - 7200); look(wrap - 3600); look(3600); look(7200);
		take("a", true, wrap - 3600, 7200, "<b>Perth"); take("a", false, wrap - 3600, 7200, "Pert");
		look(0);
		take("b", false, 0, 7200, "one", "Bob"); look(0);
		take("b", true, 0, 0); look(0);
		look(null); look(3600);
		look(9e6); look(3600);
		return shown;
	})()`)
	require.Equal(t, []string{
		"", "|Per|", "|Per|", "", // From its first frame to its last, across the wrap of RTP time.
		"|&lt;b&gt;Perth|",                 // The final wins a race, and is text.
		`|one|<span class="doubtful">Bob|`, // New lines push old ones out.
		"|&lt;b&gt;Perth|",                 // A withdrawn partial disappears.
		"", "|&lt;b&gt;Perth|",             // It outlasts a stall of the picture.
		"", "", // It does not come back on a clock that has started again.
	}, shown)
}
