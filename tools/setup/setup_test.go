package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func newSetup(t *testing.T) *setup {
	t.Helper()
	return &setup{checkout: t.TempDir(), arch: "amd64", cache: &cache{root: t.TempDir(), progress: io.Discard}, progress: io.Discard}
}

// setupInCheckout gives a set-up that has the checkout's scripts and locks and an empty cache, and what it prints.
func setupInCheckout(t *testing.T) (*setup, *strings.Builder) {
	t.Helper()
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	if !exists(filepath.Join(checkout, toolsDir, "export")) {
		t.Skip("skipped: this test needs the Python environment that make test sets up")
	}
	var progress strings.Builder
	return &setup{checkout: checkout, arch: "amd64", cache: &cache{root: t.TempDir(), progress: &progress}, progress: &progress}, &progress
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, writeWhole(path, strings.NewReader(text), 0o755))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestAStepIsBuiltOnceHoweverManyAskForIt(t *testing.T) {
	c := newSetup(t).cache
	var builds atomic.Int32
	counted := step{name: "counted", inputs: []string{"1"}, build: func(dir string) error {
		builds.Add(1)
		return writeWhole(filepath.Join(dir, "made"), strings.NewReader("whole"), 0o644)
	}}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if dir, err := c.ensure(t.Context(), counted); err != nil || !exists(filepath.Join(dir, "made")) {
				t.Errorf("got %s without its file: %v", dir, err)
			}
		})
	}
	group.Wait()
	require.EqualValues(t, 1, builds.Load())

	counted.inputs = []string{"2"}
	_, err := c.ensure(t.Context(), counted)
	require.NoError(t, err)
	require.EqualValues(t, 2, builds.Load(), "a changed input is built anew")
}

func TestAnInterruptedStepResumesAfterWhatItFinished(t *testing.T) {
	c := newSetup(t).cache
	downloads, outcome := 0, context.Canceled
	convert := step{name: "convert", build: func(dir string) error {
		_, err := c.ensure(t.Context(), step{name: "download", build: func(string) error { downloads++; return nil }})
		require.NoFileExists(t, filepath.Join(dir, "half"))
		write(t, filepath.Join(dir, "half"), "")
		return errors.Join(err, outcome)
	}}
	_, err := c.ensure(t.Context(), convert)
	require.ErrorIs(t, err, context.Canceled)
	outcome = nil
	_, err = c.ensure(t.Context(), convert)
	require.NoError(t, err)
	require.Equal(t, 1, downloads)
}

func TestTheConverterIsKeyedOnAllItsSource(t *testing.T) {
	dir := t.TempDir()
	want := []string{"from signwire_train.parts.graph import convert\nopen(\"ranges.json\")", "from signwire_train.export import back", "{}"}
	for i, name := range []string{"export.py", "parts/graph.py", "ranges.json"} {
		write(t, filepath.Join(dir, name), want[i])
	}
	write(t, filepath.Join(dir, "training.py"), "not imported")
	got, err := moduleSources(dir, "export.py")
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestAGPUGetsTheCUDABuild(t *testing.T) {
	for _, c := range []struct{ device, arch, driver, want string }{
		{"", "amd64", "", "onnxruntime"},
		{"", "amd64", "dev/nvidiactl", "onnxruntime-gpu"},
		{"auto", "amd64", "proc/driver/nvidia/version", "onnxruntime-gpu"},
		{"auto", "amd64", "usr/lib/wsl/lib/libcuda.so.1", "onnxruntime-gpu"},
		{"auto", "amd64", "dev/dxg", "onnxruntime"},
		{"auto", "arm64", "dev/nvidiactl", "onnxruntime"},
		{"cpu", "amd64", "dev/nvidiactl", "onnxruntime"},
		{"cuda", "amd64", "", "onnxruntime-gpu"},
	} {
		root := t.TempDir()
		if c.driver != "" {
			write(t, filepath.Join(root, c.driver), "")
		}
		cuda, err := wantsCUDA(c.device, c.arch, root)
		require.NoError(t, err)
		chosen := runtimeWheels(c.arch, cuda)[0]
		require.Equal(t, []string{c.want, c.arch}, []string{chosen.name, chosen.arch}, "%+v", c)
	}
	_, err := wantsCUDA("cuda", "arm64", t.TempDir())
	require.ErrorContains(t, err, "no CUDA build for arm64")
	_, err = wantsCUDA("gpu", "amd64", t.TempDir())
	require.ErrorContains(t, err, "not auto, cpu or cuda")
}

func TestOnlyLibrariesThatAreLoadedAreUnpacked(t *testing.T) {
	for member, want := range map[string]string{
		"onnxruntime/capi/libonnxruntime.so.1.26.0":             "libonnxruntime.so",
		"onnxruntime/capi/libonnxruntime_providers_cuda.so":     "libonnxruntime_providers_cuda.so",
		"onnxruntime/capi/libonnxruntime_providers_tensorrt.so": "",
		"onnxruntime/capi/onnxruntime_pybind11_state.so":        "",
		"nvidia/cudnn/lib/libcudnn_ops.so.9":                    "libcudnn_ops.so.9",
	} {
		require.Equal(t, want, libraryName(member), member)
	}
}

func TestAMissingProgramComesFromThePackageManager(t *testing.T) {
	bin := t.TempDir()
	log := filepath.Join(bin, "log")
	write(t, filepath.Join(bin, "sudo"), "#!/bin/sh\nexec \"$@\"\n")
	write(t, filepath.Join(bin, "spare"), "#!/bin/sh\n")
	write(t, filepath.Join(bin, "dnf"), `#!/bin/sh
echo "$*" >>"$PATH/log"
[ "$3" = ffmpeg-free ] && /bin/cp "$PATH/spare" "$PATH/ffmpeg"
`)
	t.Setenv("PATH", bin)
	s := newSetup(t)
	for range 2 {
		require.NoError(t, s.ensureProgram(t.Context(), ffmpeg()))
		require.Equal(t, "install --assumeyes ffmpeg\ninstall --assumeyes ffmpeg-free\n", read(t, log))
	}
	require.ErrorContains(t, s.ensureProgram(t.Context(), chromium()), "install the package chromium as root")

	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, s.ensureProgram(t.Context(), ffmpeg()), "ffmpeg is missing")
}

func TestAnOldFFmpegIsRefused(t *testing.T) {
	require.EqualError(t, checkFFmpeg("ffmpeg version 4.4.2-0ubuntu0.22.04.1"), "ffmpeg 4.4 is too old: put 5.1 or later on your PATH")
	require.Error(t, checkFFmpeg("ffmpeg version n5.0"))
	for _, version := range []string{"5.1.6-0+deb12u1", "n8.0", "10.0", "N-118000-g0a1b2c3"} {
		require.NoError(t, checkFFmpeg("ffmpeg version "+version))
	}
}

func TestAnFFmpegWithoutTheEncodersIsRefused(t *testing.T) {
	listing, err := output(t.Context(), "ffmpeg", "-v", "error", "-encoders")
	require.NoError(t, err)
	require.NoError(t, checkEncoders(listing))
	require.ErrorContains(t, checkEncoders(strings.Replace(listing, " libx264 ", " libopenh264 ", 1)), "cannot encode with libx264:")
	require.ErrorContains(t, checkEncoders(" V....D libx264rgb  libx264 H.264 RGB\n A..X.D opus  Opus\n"), "libx264 or libopus")
}

func TestMirrorRepairsItsOwnFilesAndLeavesOthers(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	write(t, filepath.Join(from, doneMarker), "")
	write(t, filepath.Join(from, "models", "kept"), "kept")
	write(t, filepath.Join(from, "dropped"), "dropped")
	theirs := write(t, filepath.Join(to, "theirs"), "theirs")
	files := fileSet{}
	require.NoError(t, files.addTree(from))
	require.NoError(t, files.mirror(to))
	require.NoFileExists(t, filepath.Join(to, doneMarker))

	kept := write(t, filepath.Join(to, "models", "kept"), "cut")
	delete(files, "dropped")
	require.NoError(t, files.mirror(to))
	require.NoError(t, os.RemoveAll(from))
	require.Equal(t, "kept", read(t, kept))
	require.NoFileExists(t, filepath.Join(to, "dropped"))
	require.FileExists(t, theirs)
}
