package layout

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestLinksToTheManualLeadSomewhere checks the relative links of every Markdown file, and the pages of the manual that
// other files name. It also finds a page or an image of the manual that no Markdown file links to.
func TestLinksToTheManualLeadSomewhere(t *testing.T) {
	root := os.DirFS("../..")
	markdownLink := regexp.MustCompile(`\]\(([^):]+)\)`)
	namedPage := regexp.MustCompile(`\bdocs/[\w-]+\.(?:md|png)(?:#[\w-]+)?`)

	linked := map[string]bool{}
	for _, file := range writtenFiles(t, root) {
		text, err := fs.ReadFile(root, file)
		require.NoError(t, err)
		if path.Ext(file) != ".md" {
			for _, name := range namedPage.FindAllString(string(text), -1) {
				page, anchor, _ := strings.Cut(name, "#")
				checkLink(t, root, file, page, anchor)
			}
			continue
		}
		for _, link := range markdownLink.FindAllStringSubmatch(withoutCodeBlocks(text), -1) {
			relative, anchor, _ := strings.Cut(link[1], "#")
			target := file
			if relative != "" {
				target = path.Join(path.Dir(file), relative)
				linked[target] = true
			}
			checkLink(t, root, file, target, anchor)
		}
	}

	pages, err := fs.Glob(root, "docs/*")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range pages {
		if !linked[page] {
			t.Errorf("nothing links to %s", page)
		}
	}
}

// writtenFiles lists the project's text files, without what a build or a training run leaves in the checkout.
func writtenFiles(t *testing.T, root fs.FS) (files []string) {
	t.Helper()
	built := []string{"bin", "lib", "dist", "train/runs"}
	endings := []string{".md", ".go", ".py", ".js", ".html", ".yaml", ".proto", ".sh"}
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(built, name) || name != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case slices.Contains(endings, path.Ext(name)) || name == "Makefile":
			files = append(files, name)
		}
		return nil
	}))
	return files
}

func checkLink(t *testing.T, root fs.FS, from, target, anchor string) {
	t.Helper()
	text, err := fs.ReadFile(root, target)
	if err != nil {
		t.Errorf("%s: %v", from, err)
		return
	}
	if anchor != "" && !slices.Contains(anchors(text), anchor) {
		t.Errorf("%s: %s has no heading #%s", from, target, anchor)
	}
}

// anchors gives each heading's anchor as GitHub makes it: in lower case, without punctuation, and with hyphens for spaces.
func anchors(markdown []byte) (found []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(withoutCodeBlocks(markdown), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		found = append(found, strings.ReplaceAll(words, " ", "-"))
	}
	return found
}

func withoutCodeBlocks(markdown []byte) string {
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(markdown), "")
}
