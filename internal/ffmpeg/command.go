package ffmpeg

import (
	"context"
	"os"
	"os/exec"
)

// Command prepares ffmpeg or ffprobe. They parse strangers' video, and a config file can take a secret from a variable
// of any name, so they get only the variables that they need to start.
func Command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	// A nil environment would inherit everything.
	command.Env = []string{}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "HOME", "TMPDIR"} {
		if value, set := os.LookupEnv(name); set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	return command
}
