// Package teletext turns live captions into a page of teletext subtitles (ETSI EN 300 706), as DVB carries it (EN 300 472).
package teletext

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"time"

	"signwire/captioner/subtitle"
)

const (
	// HeaderLength is the PES_header_data_length that makes a payload end with a transport packet.
	HeaderLength = 0x24

	rowLength = 40
	// Three codes open a row.
	columns = rowLength - 3
	// Letters are two rows high, so the bottom line takes rows 22 and 23.
	bottomRow, maxLines = 22, 4
	// An empty page is repeated, so that a receiver finds the page, and none keeps a caption whose end it missed.
	blankInterval = 2 * time.Second

	doubleHeight, startBox, endBox = "\x0d", "\x0b\x0b", "\x0a\x0a"
	// A header with this number ends the page before it, and starts none.
	noPage = 0xff

	ebuData, subtitleUnit, stuffing, framingCode = 0x10, 0x03, 0xff, 0xe4
	unitLength                                   = 44
	// The first line of a field's blanking that may carry teletext.
	firstLine = 7
)

// characters is the Latin G0 set with the English option, from code 0x20 on.
const characters = " !\"£$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ←½→↑#—abcdefghijklmnopqrstuvwxyz¼‖¾÷"

// hamming holds the Hamming 8/4 code of each value of four bits.
const hamming = "\x15\x02\x49\x5e\x64\x73\x38\x2f\xd0\xc7\x8c\x9b\xa1\xb6\xfd\xea"

// Page keeps a receiver's page in step with the captions.
type Page struct {
	magazine, number byte

	shown  []string
	sent   bool
	sentAt time.Duration
}

// NewPage takes the number that viewers key in, from 100 to 899.
func NewPage(number int) *Page {
	return &Page{magazine: byte(number / 100 % 8), number: byte(number/10%10<<4 | number%10)}
}

// Descriptor returns the teletext_descriptor that lists the page as English subtitles (EN 300 468, 6.2.43).
func (p *Page) Descriptor() []byte {
	const tag, subtitlePage = 0x56, 2
	return []byte{tag, 5, 'e', 'n', 'g', subtitlePage<<3 | p.magazine, p.number}
}

// Carries reports whether the payload of a PES packet is teletext.
func Carries(payload []byte) bool { return len(payload) > 0 && payload[0]&0xf0 == ebuData }

// Update returns the payload of the PES packet that puts some lines on screen at a media time, or nil if they are there.
func (p *Page) Update(now time.Duration, lines []string) []byte {
	refresh := len(lines) == 0 && (now-p.sentAt).Abs() >= blankInterval
	if p.sent && slices.Equal(lines, p.shown) && !refresh {
		return nil
	}
	p.shown, p.sent, p.sentAt = lines, true, now

	// A receiver may take a field to clear its page, so the header has the first field to itself.
	payload := appendUnit([]byte{ebuData}, true, firstLine, p.header(p.number))
	rows := fit(lines)
	for i, text := range rows {
		payload = appendUnit(payload, false, firstLine+i, p.row(bottomRow-2*(len(rows)-1-i), text))
	}
	payload = appendUnit(payload, false, firstLine+len(rows), p.header(noPage))
	// The PES header takes the room of one unit, and four fill a transport packet.
	for units := len(rows) + 3; units%4 != 0; units++ {
		payload = append(payload, stuffing, unitLength)
		payload = append(payload, bytes.Repeat([]byte{stuffing}, unitLength)...)
	}
	return payload
}

func fit(lines []string) []string {
	var fitted []string
	for _, line := range lines {
		fitted = append(fitted, subtitle.Fit(line, func(r rune) bool { return strings.ContainsRune(characters, r) }))
	}
	fitted = subtitle.Wrap(fitted, columns)
	return fitted[max(0, len(fitted)-maxLines):]
}

// header erases a page, and marks it as subtitles in English whose own header is not shown (EN 300 706, 9.3.1).
func (p *Page) header(number byte) []byte {
	const erase, subtitles, hiddenUpdateOutOfSequence = 0x8, 0x8, 0x7
	control := []byte{number & 0xf, number >> 4, 0, erase, 0, subtitles, hiddenUpdateOutOfSequence, 0}
	return p.packet(0, control, "")
}

func (p *Page) row(number int, text string) []byte {
	var codes []byte
	set := []rune(characters)
	for _, r := range text {
		codes = append(codes, ' '+byte(slices.Index(set, r)))
	}
	indent := strings.Repeat(" ", (columns-len(codes))/2)
	return p.packet(number, nil, indent+doubleHeight+startBox+string(codes)+endBox)
}

// packet protects its address and control values with Hamming codes, and its text with odd parity.
func (p *Page) packet(row int, control []byte, text string) []byte {
	var packet []byte
	for _, value := range slices.Concat([]byte{p.magazine | byte(row&1)<<3, byte(row >> 1)}, control) {
		packet = append(packet, hamming[value])
	}
	text += strings.Repeat(" ", rowLength)
	for _, code := range []byte(text[:rowLength-len(control)]) {
		packet = append(packet, code|byte(bits.OnesCount8(code)+1)<<7)
	}
	return packet
}

// appendUnit reverses each byte, since teletext sends the lowest bit first and MPEG the highest.
func appendUnit(payload []byte, firstField bool, line int, packet []byte) []byte {
	place := 0xc0 | byte(line)
	if firstField {
		place |= 0x20
	}
	payload = append(payload, subtitleUnit, unitLength, place, framingCode)
	for _, b := range packet {
		payload = append(payload, bits.Reverse8(b))
	}
	return payload
}
