package offline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// IsStdin reports whether a video's path stands for standard input.
func IsStdin(path string) bool { return path == "-" || path == "/dev/stdin" }

// spool copies standard input to a temporary file, which the caller removes. A pipe would not do: an MP4's index may
// come last, and the overlay reads the video a second time.
func spool(ctx context.Context, stdin io.Reader) (path string, err error) {
	file, err := os.CreateTemp("", "signwire-stdin-")
	if err != nil {
		return "", fmt.Errorf("keep standard input in a temporary file: %w", err)
	}
	// A read of standard input cannot be cancelled, so an interruption leaves this copy to fail on the closed file.
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(struct{ io.Writer }{file}, stdin) // A plain writer, since Close would wait for the file's own ReadFrom.
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return "", errors.Join(fmt.Errorf("keep standard input in a temporary file: %w", err), os.Remove(file.Name()))
	}
	return file.Name(), nil
}
