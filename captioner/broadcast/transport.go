package broadcast

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"

	"signwire/captioner"
	"signwire/captioner/internal/mpegts"
	"signwire/captioner/subtitle"
	"signwire/captioner/teletext"
	pb "signwire/proto/signwire/v1"
)

const (
	picturePID, soundPID, pagePID = 0x100, 0x101, 0x102
	privateData, privateStream    = 0x06, 0xbd

	// The clock is this far behind the picture that is sent, as it is in ffmpeg's streams, whose sound comes that much later.
	clockLag = 700 * time.Millisecond
	// A receiver holds teletext for only 40 ms (EN 300 472, 5), so it is sent when the clock has nearly reached it.
	teletextLead = 40 * time.Millisecond
	// ETSI TR 101 290 asks for the tables every 0.5 s.
	tableInterval = 100 * time.Millisecond

	// With these limits, the programme map table fits in its 1,021 bytes.
	maxDataStreams, maxDescriptors = 8, 100
	// Ten seconds of the source's teletext may wait for the clock.
	maxWaitingPages = 500
)

// transportStreams has the entry of each codec that MPEG-TS carries, for a source that gave none.
var transportStreams = map[string]mpegts.Stream{
	codecH264:  {PID: picturePID, Type: 0x1b, ID: 0xe0},
	codecHEVC:  {PID: picturePID, Type: 0x24, ID: 0xe0},
	codecMPEG2: {PID: picturePID, Type: 0x02, ID: 0xe0},
	codecAAC:   {PID: soundPID, Type: 0x0f, ID: 0xc0},
	"aac_latm": {PID: soundPID, Type: 0x11, ID: 0xc0},
	"mp2":      {PID: soundPID, Type: 0x03, ID: 0xc0},
	"ac3":      {PID: soundPID, Type: privateData, ID: privateStream, Descriptors: []byte{0x6a, 1, 0}},
	"eac3":     {PID: soundPID, Type: privateData, ID: privateStream, Descriptors: []byte{0x7a, 1, 0}},
}

// transport is the container MPEG-TS. It writes once for each picture, so sound and data wait for the next.
type transport struct {
	out    io.Writer
	muxer  mpegts.Muxer
	buffer []byte

	line21 line21
	// Teletext has a screen of its own, since it goes by the programme's clock.
	screen subtitle.Screen
	page   *teletext.Page

	picture, sound mpegts.Stream
	// The source's data streams, by the PID that they had there.
	data    map[uint32]mpegts.Stream
	waiting []*pb.Original

	begun, changed  bool
	clock, tablesAt time.Duration
}

// newTransport takes a piece of each stream of sound and data that is known, so that the first table is whole.
func newTransport(out io.Writer, page int, known []*pb.Original) *transport {
	t := &transport{out: out, page: teletext.NewPage(page), data: map[uint32]mpegts.Stream{}}
	for _, piece := range known {
		t.declare(piece)
	}
	return t
}

func (t *transport) caption(item captioner.Item) {
	show(&t.line21.screen, item)
	show(&t.screen, item)
}

func (t *transport) writePicture(p picture) error {
	clock := p.decoded - clockLag
	jumped := !t.begun || clock < t.clock || clock > t.clock+time.Second
	if clock < t.clock {
		t.waiting = nil
	}
	stream := transportStreams[p.codec]
	if jumped || t.changed || p.keyframe || stream.Type != t.picture.Type || clock >= t.tablesAt+tableInterval {
		t.picture, t.changed, t.tablesAt = stream, false, clock
		t.buffer = t.muxer.AppendTables(t.buffer, t.streams())
	}
	t.begun, t.clock = true, clock
	t.buffer = t.muxer.AppendPES(t.buffer, stream, mpegts.PES{
		PTS: p.shown, DTS: p.decoded, Payload: elementary(t.line21.add(p)), Keyframe: p.keyframe, Clock: &clock, Discontinuity: jumped,
	})
	t.appendTeletext(clock + teletextLead)
	_, err := t.out.Write(t.buffer)
	t.buffer = t.buffer[:0]
	return err
}

// elementary gives a picture's bytes. In MPEG-TS, NAL units have start codes and open with a delimiter.
func elementary(p picture) [][]byte {
	if p.codec == codecMPEG2 {
		return p.units
	}
	startCode, delimiter := []byte{0, 0, 0, 1}, []byte{9, 0xf0}
	if p.codec == codecHEVC {
		delimiter = []byte{35 << 1, 1, 0x50}
	}
	pieces := [][]byte{startCode, delimiter}
	for _, unit := range p.units {
		pieces = append(pieces, startCode, unit)
	}
	return pieces
}

func (t *transport) appendTeletext(until time.Duration) {
	var lines []string
	// At a channel's start the clock is below zero, where no cue can be.
	if until >= 0 {
		lines = t.screen.Lines(until)
	}
	if payload := t.page.Update(until, lines); payload != nil {
		t.buffer = t.muxer.AppendPES(t.buffer, t.pageStream(), mpegts.PES{PTS: until, DTS: until, Payload: [][]byte{payload}, HeaderLength: teletext.HeaderLength})
	}
	t.waiting = slices.DeleteFunc(t.waiting, func(piece *pb.Original) bool {
		at := piece.GetHeader().GetMediaTime().AsDuration()
		if at <= until {
			t.buffer = t.muxer.AppendPES(t.buffer, t.data[piece.GetPid()], mpegts.PES{PTS: at, DTS: at, Payload: piece.GetUnits(), HeaderLength: teletext.HeaderLength})
		}
		return at <= until
	})
}

func (t *transport) writeOther(piece *pb.Original) error {
	stream, carried := t.declare(piece)
	payload := bytes.Join(piece.GetUnits(), nil)
	if !carried || !t.begun || len(payload) > mpegts.MaxPayload-7*len(piece.GetUnits()) {
		return nil
	}
	if piece.GetTrack() == pb.Original_TRACK_DATA && teletext.Carries(payload) {
		t.waiting = append(t.waiting[max(0, len(t.waiting)+1-maxWaitingPages):], piece)
		return nil
	}
	if piece.GetCodec() == codecAAC {
		var err error
		payload, err = adts(piece)
		if err != nil {
			return fmt.Errorf("the source's AAC cannot go into MPEG-TS: %w", err)
		}
	}
	if t.changed {
		t.changed = false
		t.buffer = t.muxer.AppendTables(t.buffer, t.streams())
	}
	at := piece.GetHeader().GetMediaTime().AsDuration()
	t.buffer = t.muxer.AppendPES(t.buffer, stream, mpegts.PES{PTS: at, DTS: at, Payload: [][]byte{payload}})
	// Sound goes on when the picture has stopped.
	if at > t.clock+clockLag+time.Second || len(t.buffer) > mpegts.MaxPayload {
		_, err := t.out.Write(t.buffer)
		t.buffer = t.buffer[:0]
		return err
	}
	return nil
}

func adts(piece *pb.Original) ([]byte, error) {
	var config mpeg4audio.AudioSpecificConfig
	if err := config.Unmarshal(piece.GetConfig()); err != nil {
		return nil, err
	}
	var packets mpeg4audio.ADTSPackets
	for _, unit := range piece.GetUnits() {
		packets = append(packets, &mpeg4audio.ADTSPacket{Type: config.Type, SampleRate: config.SampleRate, ChannelConfig: config.ChannelConfig, AU: unit})
	}
	return packets.Marshal()
}

// declare returns the entry of a piece of sound or data, and lists it in the table unless that is full.
func (t *transport) declare(piece *pb.Original) (stream mpegts.Stream, carried bool) {
	stream = transportStreams[piece.GetCodec()]
	if piece.GetStreamType() != 0 && len(piece.GetDescriptors()) <= maxDescriptors {
		stream.Type, stream.Descriptors = byte(piece.GetStreamType()), piece.GetDescriptors()
	}
	listed := t.sound
	if piece.GetTrack() == pb.Original_TRACK_DATA {
		listed = t.data[piece.GetPid()]
		if listed.PID == 0 && len(t.data) == maxDataStreams || stream.Type == 0 {
			return stream, false
		}
		stream.PID, stream.ID = cmp.Or(listed.PID, t.freePID(piece.GetPid())), privateStream
		t.data[piece.GetPid()] = stream
	} else {
		t.sound = stream
	}
	t.changed = t.changed || stream.Type != listed.Type || !bytes.Equal(stream.Descriptors, listed.Descriptors)
	return stream, true
}

// freePID keeps the PID that a stream had at the source, or else takes the next that is free.
func (t *transport) freePID(wanted uint32) uint16 {
	used := []uint16{picturePID, soundPID, pagePID, mpegts.TablePID}
	for _, stream := range t.data {
		used = append(used, stream.PID)
	}
	pid := uint16(min(max(wanted, 0x20), 0x1ff0))
	for slices.Contains(used, pid) {
		pid++
	}
	return pid
}

func (t *transport) pageStream() mpegts.Stream {
	return mpegts.Stream{PID: pagePID, Type: privateData, ID: privateStream, Descriptors: t.page.Descriptor()}
}

// streams lists the source's own subtitles before signwire's, since a receiver that is given no choice takes the first.
func (t *transport) streams() []mpegts.Stream {
	streams := []mpegts.Stream{t.picture}
	if t.sound.PID != 0 {
		streams = append(streams, t.sound)
	}
	first := len(streams)
	for _, stream := range t.data {
		streams = append(streams, stream)
	}
	slices.SortFunc(streams[first:], func(a, b mpegts.Stream) int { return cmp.Compare(a.PID, b.PID) })
	return append(streams, t.pageStream())
}
