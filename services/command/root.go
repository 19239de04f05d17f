package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/alecthomas/kong"

	"signwire/captioner/subtitle"
	"signwire/internal/inference"
	"signwire/internal/secret"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/telemetry"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// errReported makes a command fail without a further message, after it has printed its own.
var errReported = errors.New("already reported")

// errInterrupted opens the message of a command that can say how far it got before Ctrl-C.
var errInterrupted = errors.New("interrupted")

// root lists the commands. Each has a method Run, which can take the context, the console and a runtime.
type root struct {
	LogLevel   slog.Level        `default:"info" env:"SIGNWIRE_LOG_LEVEL" placeholder:"LEVEL" help:"Log from this level up: debug, info, warn or error. Debug logs each cue with its trace id."`
	Version    kong.VersionFlag  `help:"Print the version and the commit, and exit."`
	Run        runCommand        `cmd:"" help:"Caption a feed as the channel main, with all stages in one process. Without a source or --config, play the test bulletin."`
	Serve      serveCommand      `cmd:"" help:"Run one stage against NATS: ${stages}."`
	Status     statusCommand     `cmd:"" help:"Print every channel's owners, frame rates, drops and latencies."`
	Check      checkCommand      `cmd:"" help:"Check a config file, and the secrets and files that it names."`
	Backup     backupCommand     `cmd:"" help:"Copy a store into a new folder, while signwire runs or not."`
	Probe      probeCommand      `cmd:"" help:"Say what a feed holds, what will be done to it, and whether a signer is seen."`
	Caption    captionCommand    `cmd:"" help:"Caption video files, to standard output."`
	Score      scoreCommand      `cmd:"" help:"Caption video files, and score the captions against the subtitles beside them."`
	Learn      learnCommand      `cmd:"" help:"Learn signs and names from video files and the subtitles beside them."`
	Bulletin   bulletinCommand   `cmd:"" help:"Draw a test bulletin in which a figure fingerspells the given words."`
	Dictionary dictionaryCommand `cmd:"" help:"Teach, list and forget signs."`
	Models     modelsCommand     `cmd:"" help:"List and verify model packs, and switch a running channel to one."`
	Poses      posesCommand      `cmd:"" hidden:"" help:"Write the poses in videos as NumPy tables, for training."`
	Tracker    trackerCommand    `cmd:"" name:"tracker-version" hidden:"" help:"Print the version of the tracker, for training."`
	Spell      spellCommand      `cmd:"" hidden:"" help:"Read the fingerspelling in pose tables, for training."`
	Spot       spotCommand       `cmd:"" hidden:"" help:"Spot the signs in pose tables, for training and the figures."`
	Translate  translateCommand  `cmd:"" hidden:"" help:"Compose sentences from the signs and spellings in a file, for the figures."`
	Replay     replayCommand     `cmd:"" hidden:"" help:"Caption pose tables, for training and evaluation."`
	Align      alignCommand      `cmd:"" hidden:"" help:"Find the words of subtitles in pose tables, for training."`
	Infer      inferCommand      `cmd:"" hidden:"" help:"Run a model on given inputs, for comparison with training."`
}

// console is what a command is given. Results go to stdout, and everything else to stderr.
type console struct {
	stdout io.Writer
	stderr io.Writer
	log    *slog.Logger
	// settings are what the flags and variables say of those that the command takes.
	settings settings.Config
	// runtime is nil until the command has opened it.
	runtime *inference.Runtime
}

func newParser(commands *root, given givenFlags, options ...kong.Option) *kong.Kong {
	parser := kong.Must(commands, append(options,
		kong.Name("signwire"),
		kong.Description("Live English captions for Auslan broadcasts."),
		kong.Vars{
			"version": telemetry.Version() + " (commit " + telemetry.Commit() + ")",
			"stages":  strings.Join(pipeline.Names(), ", "), "formats": subtitle.FormatNames(),
		},
	)...)
	given.addTo(parser.Model.Node)
	return parser
}

// Main runs the command that args name until it ends or ctx is done, and returns the exit status.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var commands root
	given := givenFlags{}
	answered := false // by --help or --version
	parser := newParser(&commands, given, kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }), kong.BindTo(ctx, (*context.Context)(nil)))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if answered {
		return 0
	}
	out := &console{stdout: stdout, stderr: stderr, log: slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: commands.LogLevel}))}
	if err == nil {
		out.settings, err = given.read(chosen)
	}
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "signwire: %s (see signwire --help)\n", secret.RedactArgs(err.Error(), args))
		return exitUsage
	}

	err = chosen.Run(out)
	if out.runtime != nil {
		err = errors.Join(err, out.runtime.Close())
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
	case ctx.Err() != nil && !errors.Is(err, errInterrupted):
		// The error is only what the interruption led to, such as a killed ffmpeg.
		_, _ = fmt.Fprintln(stderr, "signwire: interrupted before it had finished")
	default:
		_, _ = fmt.Fprintf(stderr, "signwire: %v\n", err)
	}
	return exitFailure
}
