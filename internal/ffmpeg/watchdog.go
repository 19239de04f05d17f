package ffmpeg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// How many seconds ffmpeg may owe output while it uses no CPU. Live frames are worthless well before the first, and
// the second lets a sleeping disk wake.
const (
	LivePatience = 5
	FilePatience = 15
)

// An ffmpeg that uses the CPU may be merely slow, and is given this many times as long.
const busyAllowance = 12

// ErrHung is the cause when ffmpeg owed output and gave none.
var ErrHung = errors.New("ffmpeg has hung, and was killed")

// watchdog kills an ffmpeg that owes output and gives none. It is safe for concurrent use.
type watchdog struct {
	// In seconds. They are counted one by one, so a pause of this process itself counts as one.
	patience int

	waiting              atomic.Int32
	fed, delivered, hung atomic.Bool
}

// await says that the caller is blocked on ffmpeg, until done is called.
func (w *watchdog) await() (done func()) {
	w.waiting.Add(1)
	return func() { w.waiting.Add(-1) }
}

// start starts a command, and watches it. wait takes the place of the command's own, and can be called twice.
func (w *watchdog) start(command *exec.Cmd) (wait func() error, err error) {
	if err := command.Start(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { w.watch(ctx, command.Process) })
	return sync.OnceValue(func() error {
		defer watching.Wait()
		defer stop()
		defer w.await()()
		return command.Wait()
	}), nil
}

func (w *watchdog) watch(ctx context.Context, process *os.Process) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	// Seconds in which output was owed: since the last, and of those since the CPU was last used.
	var owed, idle int
	used := cpuUsed(process)
	for idle < w.patience && owed < busyAllowance*w.patience {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		owes := w.fed.Swap(false) || w.waiting.Load() > 0
		if w.delivered.Swap(false) {
			owed, idle = 0, 0
		} else if owes {
			owed, idle = owed+1, idle+1
		}
		if now := cpuUsed(process); now != used {
			used, idle = now, 0
		}
	}
	w.hung.Store(true)
	_ = process.Kill() // It may have ended meanwhile.
}

// cpuUsed changes when a process has run. It is the fields utime and stime of proc_pid_stat(5).
func cpuUsed(process *os.Process) string {
	const utime, stime = 11, 12 // Counted from after the program's name, which can hold spaces.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.Pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= stime {
		return ""
	}
	return fields[utime] + " " + fields[stime]
}

// watchedReader counts what comes from an output as progress. With awaited, ffmpeg owes output whenever a Read blocks.
type watchedReader struct {
	output   io.Reader
	watchdog *watchdog
	awaited  bool
}

func (r watchedReader) Read(data []byte) (int, error) {
	if r.awaited {
		defer r.watchdog.await()()
	}
	count, err := r.output.Read(data)
	if count > 0 {
		r.watchdog.delivered.Store(true)
	}
	return count, err
}
