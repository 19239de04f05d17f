package command

import (
	"fmt"
	"os"

	"signwire/internal/inference"
	"signwire/tracker"
)

// trackerCommand tells training whether the poses that it has kept are still this program's.
type trackerCommand struct{}

func (trackerCommand) Run(console *console) error {
	assets, err := inference.AssetsDir()
	if err != nil {
		return err
	}
	version, err := tracker.Version(os.DirFS(assets))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(console.stdout, version)
	return err
}
