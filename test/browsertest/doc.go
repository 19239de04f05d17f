// Package browsertest starts real browsers for tests: Chromium under chromedp, which can press keys and take pictures
// (chromium.go), and Chromium or Firefox as a viewer has them, in which a test can only run scripts (stock.go).
package browsertest
