package subtitle

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"signwire/captioner/internal/line21"
)

const (
	sccRows = 4
	// A command is sent twice, so it takes two frames.
	commandFrames = 2
	// A caption that loads late is made to stay for this many frames, unless it was to be shorter.
	minLateStay = 30
)

// sccEncoder writes Scenarist's file of CEA-608 pairs, one to a frame, as pop-on captions. Each is loaded out of sight
// before its time. One that has too little time for that, as at the very start of a video, appears late.
type sccEncoder struct {
	out io.Writer
	// The first frame that has no pair yet.
	free int
	// The frame at which the caption on screen is to leave, or 0 if there is none.
	leaves int
}

func openSCC(out io.Writer, head head) (encoder, error) {
	_, err := io.WriteString(out, "Scenarist_SCC V1.0\n\n")
	return &sccEncoder{out: out, free: ntsc.frames(head.start)}, err
}

func (e *sccEncoder) write(cue Cue) error {
	var lines bytes.Buffer
	for _, page := range cue.pages(ntsc, line21.Has, line21.Columns, sccRows) {
		load := loading(page.rows)
		loadAt := page.from - len(load)
		if e.leaves > 0 && e.leaves+commandFrames <= loadAt {
			e.erase(&lines)
		}
		if e.leaves > 0 && e.leaves+commandFrames <= page.from {
			loadAt = e.leaves - len(load)
		}
		e.send(&lines, loadAt, load)
		if e.leaves > 0 && max(e.leaves, e.free)+commandFrames <= page.from {
			e.erase(&lines)
		}
		// This has a line of its own, since some readers give all of a line the time of its first pair.
		shown := e.send(&lines, page.from, twice(line21.EndOfCaption))
		e.leaves = max(page.to, shown+min(page.to-page.from, minLateStay), e.free)
	}
	_, err := lines.WriteTo(e.out)
	return err
}

func (e *sccEncoder) close() error {
	var lines bytes.Buffer
	if e.leaves > 0 {
		e.erase(&lines)
	}
	_, err := lines.WriteTo(e.out)
	return err
}

func (e *sccEncoder) erase(lines *bytes.Buffer) {
	e.send(lines, e.leaves, twice(line21.EraseDisplayed))
	e.leaves = 0
}

// send writes a line of pairs that starts at a frame, or as soon after it as is free, and returns where it starts.
func (e *sccEncoder) send(lines *bytes.Buffer, frame int, pairs []line21.Pair) int {
	frame = max(frame, e.free)
	e.free = frame + len(pairs)
	code := ntsc.timecode(frame)
	fmt.Fprintf(lines, "%02d:%02d:%02d;%02d", code[0], code[1], code[2], code[3])
	separator := '\t'
	for _, pair := range pairs {
		fmt.Fprintf(lines, "%c%x", separator, pair[:])
		separator = ' '
	}
	lines.WriteString("\n\n")
	return frame
}

func twice(code byte) []line21.Pair {
	command := line21.Command(code, false)
	return []line21.Pair{command, command}
}

// loading gives the pairs that put rows, centred at the foot of the picture, into a decoder's hidden screen.
func loading(rows []string) []line21.Pair {
	once := []line21.Pair{line21.Command(line21.ResumeLoading, false), line21.Command(line21.EraseLoaded, false)}
	for i, row := range rows {
		indent := (line21.Columns - utf8.RuneCountInString(row)) / 2
		once = append(once, line21.Address(len(rows)-1-i, indent-indent%4))
		if indent%4 > 0 {
			once = append(once, line21.Tab(indent%4))
		}
		for row != "" {
			pairs, length := line21.Spell(row, once[len(once)-1])
			once, row = append(once, pairs...), row[length:]
		}
	}
	var pairs []line21.Pair
	for _, pair := range once {
		pairs = append(pairs, pair)
		if pair.IsControl() {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}
