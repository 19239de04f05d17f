package browsertest

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// OpenChromium returns the context of an empty tab, for chromedp. The browser is closed when the test ends.
func OpenChromium(tb testing.TB, more ...chromedp.ExecAllocatorOption) context.Context {
	tb.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.WSURLReadTimeout(testkit.Patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// For a machine that has no interface but loopback.
		chromedp.Flag("allow-loopback-in-peer-connection", true), chromedp.Flag("use-fake-ui-for-media-stream", true),
	}, more)
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	tb.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	tb.Cleanup(closeTab)
	// A small window, because drawing video without a GPU takes CPU from the tracker.
	require.NoError(tb, chromedp.Do(ctx, chromedp.EmulateViewport(320, 700)), "make test puts chromium on PATH")
	return ctx
}
