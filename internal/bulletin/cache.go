package bulletin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Cached returns the path of a bulletin of the words, which it draws only if the user's cache lacks it. Where
// there is no cache to write to, as in a read-only container, it draws into a new temporary folder.
func Cached(ctx context.Context, words []string) (string, error) {
	words, err := spellable(words)
	if err != nil {
		return "", err
	}
	name, err := cacheName(words)
	if err != nil {
		return "", err
	}
	dir, err := cacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder to draw the bulletin in: %w", err)
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	_, err = Render(ctx, words, path)
	return path, err
}

func cacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	dir := filepath.Join(cache, "signwire", "bulletins")
	if err != nil || os.MkdirAll(dir, 0o750) != nil {
		return os.MkdirTemp("", "signwire-bulletin-")
	}
	return dir, nil
}

// cacheName changes with the words, the poses or the figure's looks, so a new signwire never plays an old drawing.
func cacheName(words []string) (string, error) {
	studio, err := newStudio()
	if err != nil {
		return "", err
	}
	poses, _ := script(words)
	sample := studio.draw(alphabet()['A'][0])
	return fmt.Sprintf("%.12x.mp4", sha256.Sum256(fmt.Append(sample.Y, poses))), nil
}
