package packs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func folderWith(t *testing.T, files map[string]string) Folder {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return Folder(dir)
}

func TestAPackTakesWhatItLacksFromTheDefault(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"news/signs/manifest.json": "own", "lone/manifest.json": `{"alphabet": "AB"}`, "notes/README.md": "", ".packing-1/x": "", "file": "",
	})
	names, err := folder.Names()
	require.NoError(t, err)
	require.Equal(t, []string{Default, "lone", "news", "notes"}, names)

	manifest := func(name string, kind Kind) string {
		pack, err := folder.Find(name)
		require.NoError(t, err)
		text, err := fs.ReadFile(pack.Files(kind), "manifest.json")
		require.NoError(t, err)
		return string(text)
	}
	require.Equal(t, "own", manifest("news", Signs))
	require.Equal(t, "own", manifest(filepath.Join(string(folder), "news"), Signs))
	require.Equal(t, manifest("", Fingerspelling), manifest("news", Fingerspelling))
	require.Contains(t, manifest("lone", Fingerspelling), `"AB"`)
	for name, cause := range map[string]string{"notes": "is no pack", "other": "no pack called other", "..": "a pack's name"} {
		_, err := folder.Find(name)
		require.ErrorContains(t, err, cause)
	}
}

type loadedModel struct {
	manifest string
	closed   bool
}

func (m *loadedModel) Close() error {
	m.closed = true
	return nil
}

func TestAChannelKeepsItsModelWhenTheNextIsRefused(t *testing.T) {
	folder := folderWith(t, map[string]string{"good/signs/manifest.json": "good", "bad/signs/manifest.json": "bad", "other/translation/manifest.json": ""})
	cache := NewCache(folder, func(pack Pack) (*loadedModel, error) {
		manifest, err := fs.ReadFile(pack.Files(Signs), "manifest.json")
		if string(manifest) == "bad" {
			return nil, errors.New("it is damaged")
		}
		return &loadedModel{manifest: string(manifest)}, err
	}, Signs)
	use := func(channel, name, wantRefusal string) *loadedModel {
		t.Helper()
		model, refusal, err := cache.Use(channel, name)
		require.NoError(t, err)
		if wantRefusal == "" {
			require.NoError(t, refusal)
		} else {
			require.ErrorContains(t, refusal, wantRefusal)
		}
		require.False(t, model.closed)
		return model
	}

	usual := use("one", "", "")
	_, _, err := cache.Use("two", "bad")
	require.EqualError(t, err, "pack bad is refused: it is damaged")
	require.Same(t, usual, use("two", "other", ""), "a pack without signs shares the default's")
	good := use("one", "good", "")
	require.Equal(t, "good", good.manifest)
	require.Same(t, good, use("two", "good", ""))
	require.True(t, usual.closed)

	// What is on air does not depend on its files.
	require.NoError(t, os.WriteFile(filepath.Join(string(folder), "good", "signs", "manifest.json"), []byte("bad"), 0o600))
	require.ErrorContains(t, cache.Try("good"), "damaged")
	require.Same(t, good, use("one", "good", ""))
	require.Same(t, good, use("one", "bad", "so good stays on air"))
	cache.Forget("one")
	require.False(t, good.closed)
	cache.Forget("two")
	require.True(t, good.closed)
}
