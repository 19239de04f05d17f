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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	sampleWeights  = "weights that take two tries to arrive"
	sampleRevision = "0a1b0a1b0a1b0a1b0a1b0a1b0a1b0a1b0a1b0a1b"
)

func sampleModel() hubModel {
	return hubModel{"maker/sample", sampleRevision, []hubFile{{"model.safetensors", fmt.Sprintf("%x", sha256.Sum256([]byte(sampleWeights)))}}}
}

// useHub serves the sample model's address with the headers that the hub gives, and counts the requests for it.
func useHub(t *testing.T, serve http.HandlerFunc) *atomic.Int32 {
	t.Helper()
	var requests atomic.Int32
	routes := http.NewServeMux()
	routes.HandleFunc("GET /secret/maker/sample/resolve/"+sampleRevision+"/model.safetensors", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		assert.Empty(t, r.Header.Get("Authorization"))
		w.Header().Set("X-Repo-Commit", sampleRevision)
		w.Header().Set("ETag", `"1"`)
		serve(w, r)
	})
	hub := httptest.NewServer(routes)
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL+"/secret")
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_TOKEN", "private")
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("SIGNWIRE_MODELS", "")
	return &requests
}

func serveText(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
	}
}

func TestADownloadWaitsOutARateLimitAndSurvivesABrokenTransfer(t *testing.T) {
	s, progress := setupInCheckout(t)
	var turn atomic.Int32
	useHub(t, func(w http.ResponseWriter, r *http.Request) {
		switch turn.Add(1) {
		case 1, 2:
			w.Header().Set("RateLimit", `"resolvers";r=0;t=0`)
			w.WriteHeader(http.StatusTooManyRequests)
		case 4:
			w.Header().Set("Content-Length", fmt.Sprint(len(sampleWeights)))
			_, _ = fmt.Fprint(w, sampleWeights[:10])
		default:
			serveText(sampleWeights)(w, r)
		}
	})
	dir := t.TempDir()
	require.NoError(t, s.download(t.Context(), s.path(toolsDir, "export"), sampleModel(), dir), progress)
	require.Equal(t, sampleWeights, read(t, filepath.Join(dir, "model.safetensors")))
	require.Contains(t, progress.String(), "Rate limited. Waiting")
	require.NotContains(t, progress.String(), "/secret")
}

func TestAModelThatTheHubDoesNotGiveIsLeftOutWithAWarning(t *testing.T) {
	for _, c := range []struct {
		cause, offline string
		serve          http.HandlerFunc
	}{
		{cause: "404 Not Found", serve: http.NotFound},
		{cause: "does not match its checksum", serve: serveText("Please log in")},
		{cause: "HF_HUB_OFFLINE", offline: "1", serve: serveText(sampleWeights)},
	} {
		t.Run(c.cause, func(t *testing.T) {
			s, progress := setupInCheckout(t)
			useHub(t, c.serve)
			t.Setenv("HF_HUB_OFFLINE", c.offline)
			hubErr := s.download(t.Context(), s.path(toolsDir, "export"), sampleModel(), t.TempDir())
			steps := []step{
				{name: "vision", build: func(string) error { return hubErr }},
				{name: "words", build: func(dir string) error { write(t, filepath.Join(dir, "words.tsv"), ""); return nil }},
			}
			files, err := s.gather(t.Context(), steps, false)
			require.NoError(t, err)
			require.Contains(t, files, "words.tsv")
			require.Contains(t, progress.String(), c.cause)
			require.Contains(t, progress.String(), "will run without its vision model")
			require.NotContains(t, progress.String(), "/secret")

			_, err = s.gather(t.Context(), steps, true)
			require.ErrorIs(t, err, errHub)
		})
	}
}

func TestTheUsersFolderStandsInForTheHub(t *testing.T) {
	requests := useHub(t, http.NotFound)
	theirs := t.TempDir()
	t.Setenv("SIGNWIRE_MODELS", theirs)
	s := newSetup(t)
	_, err := s.weights(t.Context(), sampleModel())
	require.ErrorContains(t, err, "SIGNWIRE_MODELS must hold revision "+sampleRevision+" of maker/sample")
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
