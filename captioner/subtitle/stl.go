package subtitle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// A teletext row has 40 places, of which the codes for double height and the box take three.
	stlColumns = 37
	stlRows    = 4
	// The teletext row on which the bottom line starts.
	stlLastRow = 22

	stlHeadSize, stlBlockSize, stlTextSize = 1024, 128, 112
	// The head counts blocks in five digits, and a block numbers its subtitle in two bytes.
	stlMaxBlocks, stlMaxSubtitles = 99_999, 1<<16 - 1

	stlRowStart, stlRowEnd, stlNewRow   = "\x0d\x0b\x0b", "\x0a\x0a", "\x8a\x8a"
	stlUnused, stlLastBlock, stlCentred = 0x8f, 0xff, 2
)

// ErrTooManyCues is returned for a file that its format cannot hold.
var ErrTooManyCues = errors.New("an STL file holds at most 65,535 captions: make several shorter ones")

// stlEncoder writes EBU Tech 3264 for teletext at 25 frames a second. The head counts the subtitles, so nothing is
// written until the file is closed.
type stlEncoder struct {
	out       io.Writer
	head      head
	blocks    []byte
	subtitles int
	// The frame of the first subtitle.
	first int
}

func openSTL(out io.Writer, head head) (encoder, error) {
	return &stlEncoder{out: out, head: head, first: pal.frames(head.start)}, nil
}

func (e *stlEncoder) write(cue Cue) error {
	for _, page := range cue.pages(pal, func(r rune) bool { return iso6937(r) != "" }, stlColumns, stlRows) {
		fields := textFields(page.rows)
		if e.subtitles == stlMaxSubtitles || len(e.blocks)/stlBlockSize+len(fields) > stlMaxBlocks {
			return ErrTooManyCues
		}
		if e.subtitles == 0 {
			e.first = page.from
		}
		e.subtitles++
		for i, field := range fields {
			extension := byte(i)
			if i == len(fields)-1 {
				extension = stlLastBlock
			}
			// The zeros say that it is of the first group, is not cumulative, and is no comment.
			block := binary.LittleEndian.AppendUint16([]byte{0}, uint16(e.subtitles))
			block = append(block, extension, 0)
			for _, frame := range []int{page.from, max(page.to, page.from+1)} {
				code := pal.timecode(frame)
				block = append(block, byte(code[0]), byte(code[1]), byte(code[2]), byte(code[3]))
			}
			block = append(block, byte(stlLastRow-2*(len(page.rows)-1)), stlCentred, 0)
			e.blocks = append(append(e.blocks, block...), field...)
		}
	}
	return nil
}

// textFields spreads rows over the blocks that they need. It parts no accent from its letter, and every field ends
// in unused space, as the last must.
func textFields(rows []string) [][]byte {
	fields := [][]byte{nil}
	add := func(codes string) {
		if len(fields[len(fields)-1])+len(codes) >= stlTextSize {
			fields = append(fields, nil)
		}
		fields[len(fields)-1] = append(fields[len(fields)-1], codes...)
	}
	for i, row := range rows {
		if i > 0 {
			add(stlNewRow)
		}
		add(stlRowStart)
		room := stlColumns
		for _, r := range row {
			add(iso6937(r))
			room--
		}
		// The end of a full row ends its box too.
		add(stlRowEnd[:min(room, len(stlRowEnd))])
	}
	for i, field := range fields {
		fields[i] = append(field, bytes.Repeat([]byte{stlUnused}, stlTextSize-len(field))...)
	}
	return fields
}

func (e *stlEncoder) close() error {
	head := bytes.Repeat([]byte{' '}, stlHeadSize)
	put := func(offset int, format string, values ...any) { copy(head[offset:], fmt.Sprintf(format, values...)) }
	putTimecode := func(offset, frame int) {
		code := pal.timecode(frame)
		put(offset, "%02d%02d%02d%02d", code[0], code[1], code[2], code[3])
	}
	put(0, "850STL25.0110009")                                   // code page, frame rate, teletext level 1, Latin, English
	put(144, "Automatic captions")                               // translator
	put(224, "%[1]s%[1]s00", e.head.made.UTC().Format("060102")) // made, revised, revision
	put(238, "%05d%05d001", len(e.blocks)/stlBlockSize, e.subtitles)
	put(251, "40231") // columns, rows, and that the timecodes are to be used
	putTimecode(256, pal.frames(e.head.start))
	putTimecode(264, e.first)
	put(272, "11AUS") // disk 1 of 1, country
	put(448, "%s", Fit(e.head.description, func(r rune) bool { return ' ' <= r && r <= '~' }))
	_, err := e.out.Write(slices.Concat(head, e.blocks))
	return err
}

// accents has, for each combining mark, the code that goes before a letter and the letters that may take it.
var accents = map[rune]struct{ code, letters string }{
	'\u0300': {"\xc1", "AEIOUaeiou"}, '\u0301': {"\xc2", "ACEILNORSUYZaceilnorsuyz"}, '\u0302': {"\xc3", "ACEGHIJOSUWYaceghijosuwy"},
	'\u0303': {"\xc4", "AINOUainou"}, '\u0304': {"\xc5", "AEIOUaeiou"}, '\u0306': {"\xc6", "AGUagu"}, '\u0307': {"\xc7", "CEGIZcegz"},
	'\u0308': {"\xc8", "AEIOUYaeiouy"}, '\u030a': {"\xca", "AUau"}, '\u0327': {"\xcb", "CKLNRSTcklnrst"},
	'\u030b': {"\xcd", "OUou"}, '\u0328': {"\xce", "AEIUaeiu"}, '\u030c': {"\xcf", "CDELNRSTZcdelnrstz"},
}

var latinSigns = map[rune]string{
	'£': "\xa3", '°': "\xb0", '¼': "\xbc", '½': "\xbd", '¾': "\xbe", 'Æ': "\xe1", 'Ø': "\xe9", 'æ': "\xf1", 'ø': "\xf9", 'ß': "\xfb",
}

// iso6937 gives a character's codes, or nothing if it has none. The dollar sign has its ASCII code, as in English
// teletext and in ttconv, though the table in Tech 3264 has a general currency sign there.
func iso6937(r rune) string {
	if ' ' <= r && r <= '}' && !strings.ContainsRune("^`", r) {
		return string(r)
	}
	parts := []rune(norm.NFD.String(string(r)))
	if len(parts) == 2 && strings.ContainsRune(accents[parts[1]].letters, parts[0]) {
		return accents[parts[1]].code + string(parts[0])
	}
	return latinSigns[r]
}
