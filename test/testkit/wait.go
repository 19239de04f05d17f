package testkit

import (
	"testing"
	"time"
)

// Patience is how long a test waits for what should happen at once. It is generous for a loaded machine,
// and lets a looped feed come round several times.
const Patience = 150 * time.Second

// Eventually checks a condition in the test's own goroutine, so that the check may fail the test.
func Eventually(tb testing.TB, what string, met func() bool) {
	tb.Helper()
	if !Within(Patience, met) {
		tb.Fatalf("gave up waiting for %s", what)
	}
}

// Within reports whether a condition came to be met in time.
func Within(limit time.Duration, met func() bool) bool {
	ticker, deadline := time.NewTicker(100*time.Millisecond), time.Now().Add(limit)
	defer ticker.Stop()
	for !met() {
		if now := <-ticker.C; now.After(deadline) {
			return false
		}
	}
	return true
}
