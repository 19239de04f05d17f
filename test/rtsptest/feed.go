package rtsptest

import (
	"cmp"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/ac3"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
)

// Packet is an RTP packet and its place in a feed.
type Packet struct {
	rtp.Packet
	// The picture is track 0.
	Track int
	// At is when it is shown or heard, which is what sender reports tell. Due is when it is sent.
	At, Due time.Duration
}

// Feed is some tracks, and their packets in the order of sending.
type Feed struct {
	Packets []Packet
	medias  []*description.Media
}

// Encode has ffmpeg publish over RTSP as fast as it can, and keeps what it sent. The arguments give its input,
// which must end, and its encoding.
func Encode(tb testing.TB, arguments ...string) Feed {
	tb.Helper()
	r := &recorder{ended: make(chan struct{})}
	address := start(tb, &gortsplib.Server{Handler: r, ReadTimeout: time.Minute})
	output, err := exec.CommandContext(tb.Context(), "ffmpeg", slices.Concat([]string{"-nostdin", "-v", "error"}, arguments,
		[]string{"-rtsp_transport", "tcp", "-f", "rtsp", "rtsp://" + address + "/feed"})...).CombinedOutput()
	require.NoError(tb, err, "%s", output)
	<-r.ended
	return r.feed.scheduled()
}

// recorder takes one publisher.
type recorder struct {
	feed  Feed
	ended chan struct{}
}

func (r *recorder) OnAnnounce(ctx *gortsplib.ServerHandlerOnAnnounceCtx) (*base.Response, error) {
	r.feed.medias = ctx.Description.Medias
	return &base.Response{StatusCode: base.StatusOK}, nil
}

func (r *recorder) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil, nil
}

func (r *recorder) OnRecord(ctx *gortsplib.ServerHandlerOnRecordCtx) (*base.Response, error) {
	// ffmpeg opens each track with a report, which relates it to the others.
	reports := map[*description.Media]*rtcp.SenderReport{}
	var firstNTP uint64
	ctx.Session.OnPacketRTCPAny(func(media *description.Media, packet rtcp.Packet) {
		if report, ok := packet.(*rtcp.SenderReport); ok && reports[media] == nil {
			reports[media], firstNTP = report, cmp.Or(firstNTP, report.NTPTime)
		}
	})
	ctx.Session.OnPacketRTPAny(func(media *description.Media, f format.Format, packet *rtp.Packet) {
		report := reports[media]
		seconds := float64(int64(report.NTPTime-firstNTP))/(1<<32) + float64(int32(packet.Timestamp-report.RTPTime))/float64(f.ClockRate())
		at := time.Duration(seconds * float64(time.Second))
		r.feed.Packets = append(r.feed.Packets, Packet{Packet: *packet.Clone(), Track: slices.Index(r.feed.medias, media), At: at})
	})
	return &base.Response{StatusCode: base.StatusOK}, nil
}

func (r *recorder) OnSessionClose(*gortsplib.ServerHandlerOnSessionCloseCtx) { close(r.ended) }

// scheduled starts the picture at time zero. Like a live encoder, it sends a frame in time for those that are shown
// before it, and sound once all of it has been heard.
func (f Feed) scheduled() Feed {
	var zero time.Duration
	if first := slices.IndexFunc(f.Packets, func(p Packet) bool { return p.Track == 0 }); first >= 0 {
		zero = f.Packets[first].At
	}
	next := map[int]time.Duration{}
	for i := range slices.Backward(f.Packets) {
		p := &f.Packets[i]
		p.At = (p.At - zero).Round(time.Microsecond)
		following, followed := next[p.Track]
		switch {
		case !followed:
			p.Due, next[p.Track] = p.At, p.At
		case p.Track == 0:
			p.Due, next[0] = min(p.At, following), min(p.At, following)
		default:
			p.Due, next[p.Track] = following, p.At
		}
	}
	slices.SortStableFunc(f.Packets, func(a, b Packet) int { return cmp.Compare(a.Due, b.Due) })
	return f
}

// TransportStream sends an MPEG-TS inside RTP (RFC 2250), evenly over its length.
func TransportStream(data []byte, length time.Duration) Feed {
	const size = 7 * 188
	f := Feed{medias: []*description.Media{{Type: description.MediaTypeVideo, Formats: []format.Format{&format.MPEGTS{}}}}}
	for payload := range slices.Chunk(data, size) {
		f.add(0, payload, length*time.Duration(size*len(f.Packets))/time.Duration(len(data)), len(f.Packets))
	}
	return f.scheduled()
}

// WithAC3 adds a track from a bare AC-3 file at 48 kHz (RFC 4184), which ffmpeg cannot send.
func (f Feed) WithAC3(tb testing.TB, data []byte) Feed {
	tb.Helper()
	const rate, oneWholeFrame = 48000, "\x00\x01"
	f.Packets = slices.Clone(f.Packets)
	f.medias = append(slices.Clone(f.medias), &description.Media{
		Type: description.MediaTypeAudio, Formats: []format.Format{&format.AC3{PayloadTyp: 97, SampleRate: rate, ChannelCount: 6}},
	})
	for n := 0; len(data) > 0; n++ {
		var header ac3.SyncInfo
		require.NoError(tb, header.Unmarshal(data))
		f.add(len(f.medias)-1, append([]byte(oneWholeFrame), data[:header.FrameSize()]...), time.Duration(n)*ac3.SamplesPerFrame*time.Second/rate, n)
		data = data[header.FrameSize():]
	}
	return f.scheduled()
}

func (f *Feed) add(track int, payload []byte, at time.Duration, sequence int) {
	f.Packets = append(f.Packets, Packet{Track: track, At: at, Packet: rtp.Packet{Payload: payload, Header: rtp.Header{
		Version: 2, Marker: true, PayloadType: f.medias[track].Formats[0].PayloadType(), SequenceNumber: uint16(sequence), Timestamp: f.Ticks(track, at),
	}}})
}

// Ticks is a length of time on a track's RTP clock, wrapped.
func (f Feed) Ticks(track int, length time.Duration) uint32 {
	return uint32(length.Microseconds() * int64(f.medias[track].Formats[0].ClockRate()) / 1e6)
}

// Then goes on, at a given time, with another picture of the same codec. Neither may have sound.
func (f Feed) Then(at time.Duration, next Feed) Feed {
	first := f.Packets[0]
	f.Packets = slices.Clone(f.Packets)
	for _, p := range next.Packets {
		p.At, p.Due = p.At+at, p.Due+at
		p.SequenceNumber, p.Timestamp = first.SequenceNumber+uint16(len(f.Packets)), first.Timestamp+f.Ticks(0, p.At)
		f.Packets = append(f.Packets, p)
	}
	return f
}

// Without leaves out some packets, as a network would.
func (f Feed) Without(lost func(Packet) bool) Feed {
	f.Packets = slices.DeleteFunc(slices.Clone(f.Packets), lost)
	return f
}
