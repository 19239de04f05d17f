package command

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
)

func TestTheManualListsEveryFlagOfRunAndServe(t *testing.T) {
	application := kong.Must(&root{}, kong.Vars{"version": ""}).Model
	want := []string{" " + operatorTokenVariable, " " + viewerTokenVariable}
	for _, command := range application.Children {
		if command.Name != "run" && command.Name != "serve" {
			continue
		}
		for _, flag := range slices.Concat(application.Flags, command.Flags) {
			if row := flag.Name + " " + strings.Join(flag.Envs, ""); flag.Name != "help" && flag.Name != "version" && !slices.Contains(want, row) {
				want = append(want, row)
			}
		}
	}
	page, err := os.ReadFile("../../docs/running.md")
	require.NoError(t, err)
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| (?:`--([a-z-]+)[^`]*` )?\\| (?:`(\\w+)` )?\\|").FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, row[1]+" "+row[2])
	}
	require.ElementsMatch(t, want, documented)
}
