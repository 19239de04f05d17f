package layout

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestImportsKeepToTheLayout holds the product's code to the table in docs/architecture.md.
func TestImportsKeepToTheLayout(t *testing.T) {
	stage := []string{"proto", "internal"}
	mayImport := map[string][]string{
		"proto": nil, "models": nil, "internal": {"proto"},
		"ingest": stage, "tracker": stage, "fsdetect": stage, "translator": stage, "captioner": stage,
		"services": {"proto", "internal", "models", "ingest", "tracker", "fsdetect", "translator", "captioner"},
	}
	onlyIn := map[string]string{
		"github.com/bluenviron/gortsplib/": "signwire/ingest/rtsp",
		"github.com/pion/webrtc/":          "signwire/captioner/whep",
		"github.com/nats-io/":              "signwire/internal/bus",
		"github.com/yalue/onnxruntime_go":  "signwire/internal/inference",
		"signwire/internal/bus":            "signwire/services",
	}
	folder := func(path string) string { return strings.Split(path, "/")[1] }

	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "signwire/...").Output()
	require.NoError(t, err)
	require.Contains(t, string(listing), "signwire/tracker ")
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer, own := paths[0], folder(paths[0])
		if own == "test" || own == "tools" {
			continue
		}
		require.Contains(t, mayImport, own, "%s is in no folder of the layout", importer)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "signwire/") && folder(imported) != own && !slices.Contains(mayImport[own], folder(imported)) {
				t.Errorf("%s may not import %s", importer, imported)
			}
			for library, home := range onlyIn {
				if strings.HasPrefix(imported, library) && !strings.HasPrefix(importer, home) {
					t.Errorf("%s imports %s, which belongs in %s", importer, imported, home)
				}
			}
		}
	}
}
