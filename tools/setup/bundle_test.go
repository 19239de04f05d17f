package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualsLinksHoldInTheArchive(t *testing.T) {
	root := t.TempDir()
	s := setup{checkout: filepath.Join("..", "..")}
	require.NoError(t, s.copyManual(root))
	require.FileExists(t, filepath.Join(root, "CHANGELOG.md"))

	relativeLink := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	links := 0
	require.NoError(t, filepath.WalkDir(root, func(page string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(page) != ".md" {
			return err
		}
		text, err := os.ReadFile(page)
		for _, link := range relativeLink.FindAllStringSubmatch(string(text), -1) {
			assert.FileExists(t, filepath.Join(filepath.Dir(page), link[1]), "linked from %s", page)
			links++
		}
		return err
	}))
	require.Positive(t, links)
}
