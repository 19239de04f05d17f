package layout

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/services/pipeline"
)

// product returns the imports of each package that goes into the program. Ours are named without the module.
func product(t *testing.T) map[string][]string {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-json=ImportPath,Dir,Imports", "signwire/...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for decoder := json.NewDecoder(strings.NewReader(string(listing))); decoder.More(); {
		var listed struct {
			ImportPath, Dir string
			Imports         []string
		}
		require.NoError(t, decoder.Decode(&listed))
		// The test cache sees only what the test itself reads.
		_, err := os.ReadDir(listed.Dir)
		require.NoError(t, err)
		if name := strings.TrimPrefix(listed.ImportPath, "signwire/"); !within(name, "test") && !within(name, "tools") {
			packages[name] = listed.Imports
		}
	}
	require.Contains(t, packages, "tracker")
	return packages
}

// ours keeps the imports that are this module's, without its name.
func ours(imports []string) (names []string) {
	for _, imported := range imports {
		if name, found := strings.CutPrefix(imported, "signwire/"); found {
			names = append(names, name)
		}
	}
	return names
}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func topFolder(name string) string { return strings.Split(name, "/")[0] }

// serviceOf returns the stage whose service a package is part of, or "".
func serviceOf(name string) string {
	for _, stage := range pipeline.Names() {
		if within(name, "services/"+stage) {
			return stage
		}
	}
	return ""
}

// reachable returns all of our packages that one depends on.
func reachable(packages map[string][]string, from string) []string {
	found := []string{from}
	for i := 0; i < len(found); i++ {
		for _, name := range ours(packages[found[i]]) {
			if !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found[1:]
}

func TestFoldersImportOnlyWhatTheArchitectureAllows(t *testing.T) {
	core := []string{"proto", "internal"}
	mayImport := map[string][]string{
		"proto": nil, "models": nil, "internal": {"proto"},
		"ingest": core, "tracker": core, "fsdetect": core, "translator": core, "captioner": core,
		"services": {"proto", "internal", "models", "ingest", "tracker", "fsdetect", "translator", "captioner"},
	}
	for name, imports := range product(t) {
		own := topFolder(name)
		require.Contains(t, mayImport, own, "%s is in no folder of the layout", name)
		for _, imported := range ours(imports) {
			assert.True(t, topFolder(imported) == own || slices.Contains(mayImport[own], topFolder(imported)), "%s may not import %s", name, imported)
		}
	}
}

func TestEachStageHasAServiceThatNeedsNoOther(t *testing.T) {
	packages := product(t)
	for _, stage := range pipeline.Names() {
		service := "services/" + stage
		require.Contains(t, packages, service)
		for _, needed := range reachable(packages, service) {
			assert.Contains(t, []string{"", stage}, serviceOf(needed), "%s depends on %s", service, needed)
			assert.False(t, within(needed, "services/web") && stage != pipeline.Captioner, "%s depends on %s", service, needed)
		}
	}
}

func TestOnlyTheCaptionerAndTheLiveProcessImportWeb(t *testing.T) {
	var importers []string
	for name, imports := range product(t) {
		if slices.Contains(ours(imports), "services/web") {
			importers = append(importers, name)
		}
	}
	assert.ElementsMatch(t, []string{"services/captioner", "services/live"}, importers)
}

func TestInternalHoldsNothingThatOnlyOneStageUses(t *testing.T) {
	packages := product(t)
	// A stage's core and its service are one user. A package that belongs to no stage is a user of its own.
	users := map[string]map[string]bool{}
	for name, imports := range packages {
		user := name
		if slices.Contains(pipeline.Names(), topFolder(name)) {
			user = topFolder(name)
		} else if serviceOf(name) != "" {
			user = serviceOf(name)
		}
		for _, imported := range ours(imports) {
			if users[imported] == nil {
				users[imported] = map[string]bool{}
			}
			users[imported][user] = true
		}
	}
	for name := range packages {
		if within(name, "internal") {
			assert.Greater(t, len(users[name]), 1, "%s belongs with its only user, %v", name, slices.Collect(maps.Keys(users[name])))
		}
	}
}

func TestEachLibraryStaysInItsOwnPlace(t *testing.T) {
	onlyIn := map[string]string{
		"github.com/bluenviron/gortsplib": "ingest/rtsp",
		"github.com/pion/webrtc":          "captioner/whep",
		"github.com/nats-io":              "internal/bus",
		"github.com/yalue/onnxruntime_go": "internal/inference",
		"os/exec":                         "internal/ffmpeg",
		// No core knows of NATS.
		"signwire/internal/bus": "services",
	}
	for name, imports := range product(t) {
		for library, home := range onlyIn {
			uses := slices.ContainsFunc(imports, func(imported string) bool { return within(imported, library) })
			assert.False(t, uses && !within(name, home), "%s imports %s, which belongs in %s", name, library, home)
		}
	}
}
