package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const sampleWeights = "weights that take two tries to arrive"

func sampleModel() hubModel {
	return hubModel{"maker/sample", "0a1b", []hubFile{{"model.safetensors", fmt.Sprintf("%x", sha256.Sum256([]byte(sampleWeights)))}}}
}

// useHub serves the sample model's address, and counts the requests for it.
func useHub(t *testing.T, serve http.HandlerFunc) *atomic.Int32 {
	t.Helper()
	var requests atomic.Int32
	routes := http.NewServeMux()
	routes.HandleFunc("GET /mirror/maker/sample/resolve/0a1b/model.safetensors", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		serve(w, r)
	})
	hub := httptest.NewServer(routes)
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL+"/mirror/")
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "60")
	t.Setenv("SIGNWIRE_MODELS", "")
	return &requests
}

func TestABrokenDownloadGoesOnFromWhereItStopped(t *testing.T) {
	requests := useHub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") == "bytes=10-" {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(sampleWeights))
			return
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(sampleWeights)))
		_, _ = fmt.Fprint(w, sampleWeights[:10])
	})
	s := newSetup(t)
	for range 2 {
		dir, err := s.weights(t.Context(), sampleModel())
		require.NoError(t, err)
		require.Equal(t, sampleWeights, read(t, filepath.Join(dir, "model.safetensors")))
	}
	require.EqualValues(t, 2, requests.Load())
}

func TestAModelThatTheHubDoesNotGiveIsLeftOutWithAWarning(t *testing.T) {
	for _, c := range []struct {
		cause, variable, value string
		serve                  http.HandlerFunc
	}{
		{cause: "404 Not Found", serve: http.NotFound},
		{cause: "does not match its checksum", serve: func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "Please log in") }},
		{"no answer", "HF_HUB_DOWNLOAD_TIMEOUT", "0.01", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"HF_HUB_OFFLINE is set", "HF_HUB_OFFLINE", "1", http.NotFound},
	} {
		t.Run(c.cause, func(t *testing.T) {
			useHub(t, c.serve)
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			s := newSetup(t)
			var progress strings.Builder
			s.cache.progress = &progress
			_, hubErr := s.weights(t.Context(), sampleModel())
			steps := []step{
				{name: "vision", build: func(string) error { return hubErr }},
				{name: "words", build: func(dir string) error { write(t, filepath.Join(dir, "words.tsv"), ""); return nil }},
			}
			files, err := s.gather(t.Context(), steps, false)
			require.NoError(t, err)
			require.Contains(t, files, "words.tsv")
			require.Contains(t, progress.String(), c.cause)
			require.Contains(t, progress.String(), "will run without its vision model")
			require.NotContains(t, progress.String(), "/mirror")

			_, err = s.gather(t.Context(), steps, true)
			require.ErrorContains(t, err, c.cause)
		})
	}
}

func TestTheUsersFolderStandsInForTheHub(t *testing.T) {
	requests := useHub(t, http.NotFound)
	theirs := t.TempDir()
	t.Setenv("SIGNWIRE_MODELS", theirs)
	s := newSetup(t)
	_, err := s.weights(t.Context(), sampleModel())
	require.ErrorContains(t, err, "SIGNWIRE_MODELS must hold revision 0a1b of maker/sample")
	require.NotErrorIs(t, err, errHub)

	weights := write(t, filepath.Join(theirs, "sample", "model.safetensors"), "version https://git-lfs.github.com/spec/v1")
	_, err = s.weights(t.Context(), sampleModel())
	require.ErrorContains(t, err, weights+" does not match its checksum")

	write(t, weights, sampleWeights)
	dir, err := s.weights(t.Context(), sampleModel())
	require.NoError(t, err)
	require.Equal(t, filepath.Dir(weights), dir)
	require.Zero(t, requests.Load())
}

func TestOneSettingChoosesTheLanguageModel(t *testing.T) {
	for name, want := range map[string]string{"": "135M", "SmolLM2-360M-Instruct": "360M", "HuggingFaceTB/SmolLM2-1.7B-Instruct": "1.7B"} {
		t.Setenv("SIGNWIRE_LANGUAGE_MODEL", name)
		model, err := chosenLanguageModel()
		require.NoError(t, err)
		require.Equal(t, "HuggingFaceTB/SmolLM2-"+want+"-Instruct", model.repository)
	}
	t.Setenv("SIGNWIRE_LANGUAGE_MODEL", "large")
	_, err := chosenLanguageModel()
	require.ErrorContains(t, err, "not one of SmolLM2-135M-Instruct, ")
}
