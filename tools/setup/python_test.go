package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func sampleWheel(t *testing.T) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	require.NoError(t, errors.Join(archive.AddFS(fstest.MapFS{
		"words.txt":                     {Data: []byte("emu")},
		"sample-1.0.dist-info/METADATA": {Data: []byte("Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n")},
		"sample-1.0.dist-info/WHEEL":    {Data: []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")},
		"sample-1.0.dist-info/RECORD":   {Data: []byte("words.txt,,\n")},
	}), archive.Close()))
	return packed.Bytes()
}

// reuseUV puts the checkout's uv in an empty cache, which spares a test its download.
func reuseUV(t *testing.T, s *setup) {
	t.Helper()
	dir, err := os.Readlink(s.path(toolsDir, "uv"))
	require.NoError(t, err)
	require.NoError(t, os.Symlink(dir, filepath.Join(s.cache.root, filepath.Base(dir))))
}

func TestAWheelComesFromWherePipIsToldToLookAndOnlyIfItMatchesItsPin(t *testing.T) {
	const name = "sample-1.0-py3-none-any.whl"
	packed := sampleWheel(t)
	folder := filepath.Dir(write(t, filepath.Join(t.TempDir(), name), string(packed)))
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, name) {
			_, _ = w.Write(packed)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprintf(w, `<a href="%s">%[1]s</a>`, name)
	}))
	defer mirror.Close()
	for source, settings := range map[string]string{
		"mirror": "[global]\nindex-url = " + mirror.URL + "/simple\n",
		"folder": "[install]\nno-index = yes\nfind-links =\n  " + t.TempDir() + "\n  " + folder + "\n",
	} {
		t.Run(source, func(t *testing.T) {
			s, progress := setupInCheckout(t)
			reuseUV(t, s)
			for _, variable := range os.Environ() {
				if key, _, _ := strings.Cut(variable, "="); strings.HasPrefix(key, "PIP_") || strings.HasPrefix(key, "UV_") {
					t.Setenv(key, "")
					require.NoError(t, os.Unsetenv(key))
				}
			}
			t.Setenv("PIP_CONFIG_FILE", write(t, filepath.Join(t.TempDir(), "pip.conf"), settings))

			_, err := s.wheelFiles(t.Context(), wheel{"sample", "1.0", "amd64", strings.Repeat("0", 64)})
			require.Error(t, err)
			require.Contains(t, progress.String(), "Hash mismatch")

			dir, err := s.wheelFiles(t.Context(), wheel{"sample", "1.0", "amd64", fmt.Sprintf("%x", sha256.Sum256(packed))})
			require.NoError(t, err, progress)
			require.Equal(t, "emu", read(t, filepath.Join(dir, "words.txt")))
		})
	}
}

func TestPipsVariablesWinOverItsFilesAndNoAddressBecomesAFlag(t *testing.T) {
	variables, flags := uvSettings(":env:.index-url='https://ann:secret@near.test/simple'\n" +
		"global.cert='/etc/our roots.pem'\nglobal.index-url='https://far.test/simple'\nlist.format='json'\n")
	require.Contains(t, variables, "UV_DEFAULT_INDEX=https://ann:secret@near.test/simple")
	require.Equal(t, []string{"--cert=/etc/our roots.pem"}, flags)
}
