// Package testkit holds what tests of any package need: the assets that set-up made and the signing data (testkit.go),
// the one launcher of processes (process.go), what those cost (usage.go), waiting (wait.go) and TLS (certificate.go).
package testkit

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/inference"
)

// checkout is found before any test can change folder. A source file's own path would not do, as -trimpath removes it.
var checkout = findCheckout()

func findCheckout() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Root is the checkout's folder.
func Root() string { return checkout }

// Assets is the folder with ONNX Runtime, the models and the word lists.
func Assets(tb testing.TB) string {
	tb.Helper()
	dir := os.Getenv("SIGNWIRE_ASSETS")
	if dir == "" {
		dir = filepath.Join(Root(), "lib", "signwire")
	}
	if _, err := os.Stat(dir); err != nil {
		tb.Fatalf("run make build first: %v", err)
	}
	return dir
}

// AssetsWithout is a copy of the assets that lacks some of its folders.
func AssetsWithout(tb testing.TB, missing ...string) string {
	tb.Helper()
	assets, dir := Assets(tb), tb.TempDir()
	entries, err := os.ReadDir(assets)
	for _, entry := range entries {
		if !slices.Contains(missing, entry.Name()) {
			err = errors.Join(err, os.Symlink(filepath.Join(assets, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

// Runtime opens ONNX Runtime on the CPU until the test ends.
func Runtime(tb testing.TB) *inference.Runtime {
	tb.Helper()
	opened, err := inference.Open(Assets(tb), inference.CPU, slog.New(slog.DiscardHandler))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := opened.Close(); err != nil {
			tb.Error(err)
		}
	})
	return opened
}

// SharedData is the folder of real signing. Without it the test is skipped.
func SharedData(tb testing.TB) string {
	tb.Helper()
	dir := filepath.Join(Root(), "..", "shared", "data")
	if _, err := os.Stat(filepath.Join(dir, "clips.tsv")); err != nil {
		tb.Skip("skipped: this test needs real signing from ../shared/data")
	}
	return dir
}

// FFmpeg runs ffmpeg to make a file of the given name in the test's folder, and returns its path.
func FFmpeg(tb testing.TB, name string, arguments ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	arguments = append(append([]string{"-nostdin", "-v", "error"}, arguments...), "file:"+path)
	if output, err := exec.CommandContext(tb.Context(), "ffmpeg", arguments...).CombinedOutput(); err != nil {
		tb.Fatalf("ffmpeg: %v: %s", err, output)
	}
	return path
}

// WriteFile saves a text in a folder, and returns its path.
func WriteFile(tb testing.TB, dir, name, text string) string {
	tb.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// TempFile saves data in a new folder of the test's, and returns its path.
func TempFile(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	return WriteFile(tb, tb.TempDir(), name, string(data))
}

// ReadFile returns the contents of a file that must be there.
func ReadFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return data
}
