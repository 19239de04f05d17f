package bulletin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Cached returns the path of a bulletin of the script, which it draws only if the user's cache lacks it. Where
// there is no cache to write to, as in a read-only container, it draws into a new temporary folder.
func (s Script) Cached(ctx context.Context) (string, error) {
	name, err := s.cacheName()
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
	_, err = s.Render(ctx, path)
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

// cacheName changes with the text, the poses or the figure's looks, so a new signwire never plays an old drawing.
func (s Script) cacheName() (string, error) {
	shots, _, err := s.perform()
	if err != nil {
		return "", err
	}
	studio := newStudio()
	if err := studio.show(s[0]); err != nil {
		return "", err
	}
	sample := studio.draw(alphabet()['A'][0])
	return fmt.Sprintf("%.12x.mp4", sha256.Sum256(fmt.Append(sample.Y, shots))), nil
}
