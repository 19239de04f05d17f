package e2e

import (
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/testkit"
)

// fillIn replaces a field's text, as pasting would.
func (page tab) fillIn(selector, text string) {
	page.t.Helper()
	evaluate[bool](page, fmt.Sprintf(
		`(field => (field.focus(), field.value = %q, field.dispatchEvent(new Event("input"))))(document.querySelector(%q))`, text, selector))
}

func (page tab) valueOf(selector string) string {
	page.t.Helper()
	return evaluate[string](page, fmt.Sprintf(`document.querySelector(%q).value`, selector))
}

// untilReloaded does something that loads the page afresh, and waits for the new page.
func (page tab) untilReloaded(act func()) {
	page.t.Helper()
	evaluate[bool](page, `window.stale = true`)
	act()
	testkit.Eventually(page.t, "the next page", func() bool {
		fresh, _ := chromedp.Run(page.ctx, chromedp.Evaluate[bool](`!window.stale && document.readyState === "complete"`))
		return fresh
	})
}

// udpPort is the address of a socket that lasts as long as the test.
func udpPort(t *testing.T) string {
	t.Helper()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, socket.Close()) })
	return socket.LocalAddr().String()
}

func TestTheStationIsRunFromItsPage(t *testing.T) {
	t.Parallel()
	dir, rtsp := t.TempDir(), feedtest.Start(t)
	rtsp.Publish(t, "news", tinyFeed...)
	keyed := "srt://" + udpPort(t)
	run := startLight(t, testkit.WriteFile(t, dir, "signwire.yaml", fmt.Sprintf(`store: store
channels:
  - {name: news, title: "Evening <b>news</b>", source: %q, outputs: [%q]}
`, rtsp.URL("news"), keyed+"?passphrase=hunter2hunter2")))
	described := func(t *testing.T) string { return run.Ask(t, operatorToken, "GET api/channels/news", http.StatusOK) }
	page := openTab(t, run.URL+"station")
	page.awaitText("sign-in", "Run the station")
	page.fillIn("#token", operatorToken)
	page.press(kb.Enter)
	page.awaitText("card-news", "Evening <b>news</b>")
	page.awaitText("card-news", "On air")

	page.step("a past programme is mended and downloaded", func(t *testing.T, page tab) {
		airTyped(t, run, "news", "Foods in Perth.")
		airTyped(t, run, "news", "Not for the file.")
		page.fillIn("#period [name=to]", evaluate[string](page, `new Date(Date.now() + 600_000 - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 16)`))
		page.click("#review")
		page.awaitText("found", "2 of 2 captions")
		page.fillIn("#captions-list textarea", "Floods in Perth.")
		page.click("#download")
		page.awaitText("record-answer", "first save or undo your edits of 1 caption")
		page.click("#captions-list textarea")
		page.press(kb.Enter)
		page.awaitText("captions-list", "Mended. Viewers saw: Foods in Perth.")
		page.click(`#captions-list li:last-child [aria-label^="Remove"]`)
		page.awaitText("captions-list", "Removed.")

		page.fillIn("#period [name=timecode]", "10:00:00:00")
		clean := page.saved("#download")
		require.Regexp(t, `(?s)^WEBVTT.*--> 1[01]:\d\d:\S+\nFloods in Perth`, clean)
		require.NotRegexp(t, "Foods|Not for", clean)
		page.awaitText("record-answer", "-clean.vtt")
		page.fillIn("#period [name=timecode]", "")
		page.fillIn("#period [name=clean]", "")
		for format, holds := range map[string]string{"srt": "Foods", "ttml": "<tt", "stl": "STL25.01", "scc": "Scenarist_SCC", "jsonl": "Not for"} {
			page.fillIn("#period [name=format]", format)
			require.Contains(t, page.saved("#download"), holds)
			page.awaitText("record-answer", "."+format)
		}
	})

	page.step("only the edited settings are sent, and typing outlasts another's change", func(t *testing.T, page tab) {
		page.click("#settings [name=approval]")
		page.click("#settings button")
		page.awaitText("settings-answer", "Not done: approval needs a delay")
		page.fillIn("#settings [name=delay]", "45")
		run.Ask(t, operatorToken, `PATCH api/channels/news {"delay": 1, "threshold": 0.7}`, http.StatusOK)
		page.awaitText("card-news", "1 s delay")
		require.Equal(t, "0.7", page.valueOf("#settings [name=threshold]"))
		page.press(kb.Enter)
		page.awaitText("card-news", "45 s delay · approval")
		require.Contains(t, described(t), `"changed":["approval","delay","threshold"]`)
	})

	page.step("outputs change one at a time", func(t *testing.T, page tab) {
		first, second := "udp://"+udpPort(t), "udp://"+udpPort(t)
		page.fillIn("#output-address", "ftp://127.0.0.1/key")
		page.press(kb.Enter)
		page.awaitText("outputs-answer", "Not done")
		page.fillIn("#output-address", first)
		page.press(kb.Enter)
		page.awaitText("outputs", "2. "+first)
		page.click(`[aria-label="Replace output 2"]`)
		page.fillIn("#output-address", second)
		page.press(kb.Enter)
		page.awaitText("outputs", "2. "+second)
		page.awaitText("outputs", "1. "+keyed)
		require.NotContains(t, evaluate[string](page, `document.body.innerHTML`)+described(t), "hunter2")
	})

	page.step("a script is taken from a file as Windows saves it", func(t *testing.T, page tab) {
		evaluate[bool](page, `{
			const [files, field] = [new DataTransfer(), document.getElementById("script-file")];
			files.items.add(new File([Uint16Array.from("\ufeffRain at the café.\r\n", (c) => c.charCodeAt(0))], "news.txt"));
			field.files = files.files;
			field.dispatchEvent(new Event("change"));
		}`)
		page.awaitText("script-answer", "news.txt is not in use until you save it")
		page.click("#script .primary")
		page.awaitText("script-answer", "The script is in use")
		require.Equal(t, "Rain at the café.\n", run.Ask(t, operatorToken, "GET api/channels/news/script", http.StatusOK))
	})

	page.step("each channel's state is kept current", func(t *testing.T, page tab) {
		run.Ask(t, operatorToken, `PUT api/channels/board {"source": "`+rtsp.URL("nothing")+`", "title": "Board meeting"}`, http.StatusCreated)
		page.awaitText("card-board", "Feed down")
		page.awaitText("card-board", "ingest is down: rtsp://"+rtsp.Address)
		page.press("h")
		page.awaitText("open-answer", "Captions are held")
		page.audit("station")
		page.click(`[aria-label="Remove output 1"]`)
		page.click("#agree")
		page.awaitText("outputs", "1. udp://")
	})

	page.step("a channel is added and removed", func(t *testing.T, page tab) {
		page.click("#add-channel")
		page.fillIn("#add-form [name=source]", rtsp.URL("news"))
		page.fillIn("#add-form [name=channel]", "news")
		page.press(kb.Enter)
		page.awaitText("add-answer", "there is already a channel called news")
		page.audit("station-adding")
		page.fillIn("#add-form [name=channel]", "sport")
		page.untilReloaded(func() { page.press(kb.Enter) })
		page.awaitText("open-title", "sport")
		run.AwaitMore(t, "sport", "video")
		page.click("#hold")
		page.awaitText("card-sport", "Captions held")
		page.click("#remove-channel")
		page.untilReloaded(func() { page.click("#agree") })
		page.awaitText("summary", "2 channels")
		run.Ask(t, operatorToken, "GET api/channels/sport", http.StatusNotFound)
	})

	page.untilReloaded(func() { page.click("#sign-out") })
	page.awaitText("sign-in", "Run the station")
	require.NotContains(t, evaluate[string](page, `JSON.stringify([sessionStorage, localStorage])`), operatorToken)
	page.fillIn("#token", operatorToken)
	page.press(kb.Enter)
	page.awaitText("card-board", "Feed down")
	run.Stop(t)
	page.awaitText("summary", "Not current")
	page.awaitText("card-board", "Unknown")
}
