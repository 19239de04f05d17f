package ffmpeg

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// largePipe is Linux's default limit. It moves a 720p frame in two writes instead of 22.
const largePipe = 1 << 20

// Job says how to run ffmpeg.
type Job struct {
	// They name the input as pipe:0 if there is one, and each output as [Pipe] does.
	Arguments []string
	// [LivePatience] or [FilePatience].
	Patience int
	// The caller writes ffmpeg's input. Otherwise ffmpeg owes its first output whenever the caller waits for that.
	Input bool
	// How many outputs the caller reads.
	Outputs int
	// The first output is raw pictures, which need a large pipe.
	Raw bool
}

// Pipe returns ffmpeg's name for one of a job's outputs, counted from 0.
func Pipe(output int) string {
	if output == 0 {
		return "pipe:1"
	}
	// Descriptor 2 is the log's.
	return fmt.Sprint("pipe:", 2+output)
}

// Process is a running ffmpeg. One goroutine may write to it while others read its outputs. Always call Close.
type Process struct {
	// In the order of [Pipe]. Each ends with io.EOF when ffmpeg does.
	Outputs []io.Reader

	command  *exec.Cmd
	cancel   context.CancelFunc
	input    *os.File
	pipes    []*os.File
	log      logBuffer
	watchdog watchdog
	wait     func() error
}

// Start starts ffmpeg, which is killed when ctx is done.
func Start(ctx context.Context, job Job) (*Process, error) {
	job.Arguments = append([]string{"-nostdin", "-filter_threads", "1"}, job.Arguments...)
	return start(ctx, "ffmpeg", job, nil)
}

// Probe runs ffprobe to its end, and returns its output. stdin may be nil.
func Probe(ctx context.Context, stdin io.Reader, arguments ...string) ([]byte, error) {
	p, err := start(ctx, "ffprobe", Job{Arguments: arguments, Patience: FilePatience, Outputs: 1}, stdin)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	output, err := io.ReadAll(p.Outputs[0])
	return output, cmp.Or(p.Wait(), err)
}

func start(ctx context.Context, program string, job Job, stdin io.Reader) (*Process, error) {
	p := &Process{watchdog: watchdog{patience: job.Patience}}
	ctx, p.cancel = context.WithCancel(ctx)
	p.command = exec.CommandContext(ctx, program, append([]string{"-v", "error"}, job.Arguments...)...)
	p.command.Env, p.command.Stdin, p.command.Stderr = environment(), stdin, &p.log
	// In its own group it does not see the terminal's Ctrl-C, which would look like a fault of the video.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	ends, err := p.connect(job)
	defer closeAll(ends)
	if err == nil {
		p.wait, err = p.watchdog.start(p.command)
	}
	if err != nil {
		p.cancel()
		closeAll(p.pipes)
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	return p, nil
}

// environment has only the variables that ffmpeg needs to start. It parses strangers' video, and a config file can take
// a secret from a variable of any name.
func environment() []string {
	// A nil environment would inherit everything.
	variables := []string{}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "HOME", "TMPDIR"} {
		if value, set := os.LookupEnv(name); set {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// connect makes a job's pipes, and returns ffmpeg's ends of them.
func (p *Process) connect(job Job) (ends []*os.File, err error) {
	if job.Input {
		end, input, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		ends, p.pipes = append(ends, end), append(p.pipes, input)
		p.command.Stdin, p.input = end, input
	}
	for i := range job.Outputs {
		output, end, err := os.Pipe()
		if err != nil {
			return ends, err
		}
		ends, p.pipes = append(ends, end), append(p.pipes, output)
		p.Outputs = append(p.Outputs, watchedReader{output: output, watchdog: &p.watchdog, awaited: i == 0 && !job.Input})
		if i > 0 {
			p.command.ExtraFiles = append(p.command.ExtraFiles, end)
			continue
		}
		p.command.Stdout = end
		if job.Raw {
			_, _ = unix.FcntlInt(end.Fd(), unix.F_SETPIPE_SZ, largePipe) // A small pipe is only slower.
		}
	}
	return ends, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Pid is the system's id of the process.
func (p *Process) Pid() int { return p.command.Process.Pid }

// Expect says that ffmpeg should answer the next input soon, and has hung if it does not.
func (p *Process) Expect() { p.watchdog.fed.Store(true) }

// Write gives ffmpeg input. It blocks while ffmpeg is busy, and once that has ended it fails with the cause.
func (p *Process) Write(data []byte) error {
	defer p.watchdog.await()()
	if _, err := p.input.Write(data); err != nil {
		return cmp.Or(p.Wait(), ErrStopped)
	}
	// Where ffmpeg writes to a file, taking input is the only progress that shows.
	if len(p.Outputs) == 0 {
		p.watchdog.delivered.Store(true)
	}
	return nil
}

// End says that nothing more will be written, so that ffmpeg finishes.
func (p *Process) End() { _ = p.input.Close() }

// Wait blocks until ffmpeg has ended. It returns nil, [ErrHung] or a [*Failure], and can be called twice.
func (p *Process) Wait() error {
	err := p.wait()
	switch {
	case err == nil:
		return nil
	case p.watchdog.hung.Load():
		return ErrHung
	}
	return &Failure{Cause: err, Log: p.Log()}
}

// Log returns the start and the end of what ffmpeg has logged. Call it only after Wait.
func (p *Process) Log() string { return p.log.start + p.log.end }

// Close kills ffmpeg, waits for it, and ends any Write or Read that is blocked. It can be called twice.
func (p *Process) Close() {
	p.cancel()
	_ = p.wait()
	closeAll(p.pipes)
}
