package command

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"

	"signwire/services/offline"
)

const (
	barCells  = 24
	eraseLine = "\r\x1b[K"
	// A line that is too long is cut at the edge and not wrapped, so that one erasure removes it.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// captionReporter tells the user of failed files, and keeps a progress bar on the last line of a terminal.
type captionReporter struct {
	stderr   io.Writer
	terminal bool
	failed   bool

	mutex sync.Mutex
	shown bool
}

func newCaptionReporter(stderr io.Writer) *captionReporter {
	return &captionReporter{stderr: stderr, terminal: isTerminal(stderr) && os.Getenv("TERM") != "dumb"}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (r *captionReporter) Failed(path string, cause error) {
	r.clear()
	r.failed = true
	_, _ = fmt.Fprintf(r.stderr, "signwire: %s: %s\n", printable(path), oneLine(cause))
}

func (r *captionReporter) Chose(path, stream string) {
	r.clear()
	_, _ = fmt.Fprintf(r.stderr, "signwire: %s: read %s; --video-stream chooses another\n", printable(path), stream)
}

func (r *captionReporter) Degraded(cause error) {
	r.clear()
	_, _ = fmt.Fprintf(r.stderr, "signwire: the captions are degraded: %s\n", oneLine(cause))
}

func oneLine(cause error) string { return printable(strings.ReplaceAll(cause.Error(), "\n", "; ")) }

func (r *captionReporter) Progress(progress offline.Progress) {
	// Until the first frame is through, the models may still be logging.
	if !r.terminal || progress.Reached == 0 {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.shown = true
	_, _ = io.WriteString(r.stderr, eraseLine+wrapOff+progressLine(progress)+wrapOn)
}

func (r *captionReporter) clear() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.shown {
		r.shown = false
		_, _ = io.WriteString(r.stderr, eraseLine)
	}
}

// above keeps the bar out of captions that go to the terminal too.
func (r *captionReporter) above(stdout io.Writer) io.Writer {
	if !isTerminal(stdout) {
		return stdout
	}
	return clearingWriter{r, stdout}
}

type clearingWriter struct {
	reporter *captionReporter
	out      io.Writer
}

func (w clearingWriter) Write(data []byte) (int, error) {
	w.reporter.clear()
	return w.out.Write(data)
}

func progressLine(p offline.Progress) string {
	name := printable(filepath.Base(p.Path))
	if p.Of > 1 {
		name = fmt.Sprintf("%d/%d %s", p.Number, p.Of, name)
	}
	speed := p.Reached.Seconds() / p.Elapsed.Seconds()
	switch {
	case p.Drawing:
		return fmt.Sprintf("Writing the video  %s  %s", p.Elapsed.Round(time.Second), name)
	case p.Length == 0:
		return fmt.Sprintf("%s  %.1fx  %s", p.Reached.Round(time.Second), speed, name)
	}
	done := min(p.Reached.Seconds()/p.Length.Seconds(), 1)
	left := time.Duration(float64(max(p.Length-p.Reached, 0)) / speed)
	bar := strings.Repeat("#", int(done*barCells))
	return fmt.Sprintf("[%-*s] %3.0f%%  %.1fx  %s left  %s", barCells, bar, 100*done, speed, left.Round(time.Second), name)
}

// printable quotes text that would break a line or drive the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
