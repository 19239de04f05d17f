package inference

import (
	"fmt"
	"os"
	"path/filepath"
)

const libraryName = "libonnxruntime.so"

// AssetsDir finds the folder that holds ONNX Runtime, the third-party models and the word lists:
// $SIGNWIRE_ASSETS, or ../lib/signwire from the executable.
func AssetsDir() (string, error) {
	dir := os.Getenv("SIGNWIRE_ASSETS")
	if dir == "" {
		executable, err := os.Executable()
		if err != nil {
			return "", fmt.Errorf("find the executable: %w", err)
		}
		dir = filepath.Join(filepath.Dir(executable), "..", "lib", "signwire")
	}
	if _, err := os.Stat(filepath.Join(dir, libraryName)); err != nil {
		return "", fmt.Errorf("no ONNX Runtime in %s: keep lib/ beside bin/, run make build, or set SIGNWIRE_ASSETS", dir)
	}
	return dir, nil
}
