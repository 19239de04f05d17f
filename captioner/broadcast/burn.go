package broadcast

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"signwire/captioner"
	"signwire/captioner/band"
	"signwire/captioner/subtitle"
	"signwire/internal/ffmpeg"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

const (
	// The most that the encoder may spend, which is about 6 Mbit/s at 720p25.
	maxBitsPerPixel = 0.2
	// Frames that the encoder has been given and has not answered. It holds none back, so its pipes bound them well below this.
	maxEncoding = 256
)

// burner is a container that draws the captions in a band below each picture, and passes all on to another. It takes
// H.264 without B-frames. Always call stop.
type burner struct {
	life context.Context
	// fail is told when the decoder, the encoder or a write has failed.
	fail func(error)
	// The usual time between frames.
	interval time.Duration
	// The first pictures before this time are decoded and not sent.
	from time.Duration

	decoder *video.Decoder
	sps     []byte
	stop    func()

	mutex  sync.Mutex
	next   container
	screen subtitle.Screen
	// Sound and data wait for their picture.
	waiting []*pb.Original
	// The source's own closed captions, by the time of their picture.
	carried map[time.Duration][]triple
}

func newBurner(ctx context.Context, next container, interval, from time.Duration, fail func(error)) *burner {
	return &burner{life: ctx, fail: fail, next: next, interval: interval, from: from, stop: func() {}}
}

func (b *burner) caption(item captioner.Item) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	show(&b.screen, item)
	b.next.caption(item)
}

func (b *burner) writeOther(piece *pb.Original) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.waiting = append(b.waiting[max(0, len(b.waiting)+1-maxBacklogItems):], piece)
	return nil
}

func (b *burner) writePicture(p picture) error {
	frame, err := h264.AnnexB(p.units).Marshal()
	if err != nil {
		return err
	}
	if sps := video.FirstUnit(frame); p.keyframe && !bytes.Equal(sps, b.sps) {
		b.sps = sps
		if err := b.start(); err != nil {
			return err
		}
	}
	if b.decoder == nil {
		return nil
	}
	recaption(p, func(had []triple) []triple {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.carried[p.shown.Truncate(time.Microsecond)] = had
		return nil
	})
	return b.decoder.Write(frame, p.shown)
}

// start begins a decoder and an encoder, in place of those for a picture of another size.
func (b *burner) start() error {
	b.stop()
	ctx, cancel := context.WithCancel(b.life)
	decoder, err := video.NewDecoder(ctx)
	if err != nil {
		cancel()
		return err
	}
	var running sync.WaitGroup
	b.decoder, b.carried = decoder, map[time.Duration][]triple{}
	b.stop = func() {
		cancel()
		_ = decoder.Close() // It cannot fail.
		running.Wait()
	}
	run := func(work func() error) {
		running.Go(func() {
			if err := work(); ctx.Err() == nil {
				b.fail(err)
			}
		})
	}
	run(func() error { return b.draw(ctx, decoder, run) })
	return nil
}

// draw gives the encoder each decoded frame with its band, until either fails. run starts the reader of the encoder.
func (b *burner) draw(ctx context.Context, decoder *video.Decoder, run func(func() error)) error {
	frame, err := decoder.Next()
	for err == nil && frame.Time < b.from && frame.Time > b.from-time.Minute {
		frame, err = decoder.Next()
	}
	if err != nil {
		return fmt.Errorf("decode the picture: %w", err)
	}
	b.from = 0
	size := frame.Image.Rect.Size()
	strip := image.Pt(size.X, band.Height(size))
	drawer, err := band.New(strip)
	if err != nil {
		return err
	}
	encoder, err := ffmpeg.Start(ctx, encoding(image.Pt(size.X, size.Y+strip.Y), b.interval))
	if err != nil {
		return err
	}
	times := make(chan time.Duration, maxEncoding)
	run(func() error {
		defer encoder.Close()
		return b.passOn(encoder, times)
	})
	for err == nil {
		b.mutex.Lock()
		lines := b.screen.Lines(frame.Time)
		b.mutex.Unlock()
		select {
		case times <- frame.Time:
		case <-ctx.Done():
		}
		whole := drawer.Under(frame.Image, lines)
		encoder.Expect()
		err = cmp.Or(encoder.Write(whole.Y), encoder.Write(whole.Cb), encoder.Write(whole.Cr))
		if err == nil {
			frame, err = decoder.Next()
		}
	}
	return fmt.Errorf("burn the captions in: %w", err)
}

// encoding answers each raw frame with one of H.264 at once, and has a keyframe each second.
func encoding(size image.Point, interval time.Duration) ffmpeg.Job {
	rate := max(int((time.Second+interval/2)/max(interval, time.Millisecond)), 1)
	bits := fmt.Sprint(int(maxBitsPerPixel * float64(size.X*size.Y*rate)))
	return ffmpeg.Job{Input: true, Outputs: 1, Patience: ffmpeg.LivePatience, Arguments: []string{
		"-probesize", "32", "-f", "rawvideo", "-pixel_format", "yuv420p", "-video_size", fmt.Sprintf("%dx%d", size.X, size.Y),
		"-framerate", fmt.Sprint(rate), "-i", "pipe:0", "-vf", "setsar=1", "-fps_mode", "passthrough",
		"-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-threads", "2", "-crf", "20", "-maxrate", bits, "-bufsize", bits,
		"-g", fmt.Sprint(rate), "-x264-params", "repeat-headers=1",
		"-flush_packets", "1", "-flvflags", "no_duration_filesize+no_metadata", "-f", "flv", ffmpeg.Pipe(0),
	}}
}

// passOn sends each encoded picture, until the encoder or a write fails.
func (b *burner) passOn(encoder *ffmpeg.Process, times <-chan time.Duration) error {
	const flvHeader = 9
	in := bufio.NewReader(encoder.Outputs[0])
	_, err := in.Discard(flvHeader)
	for err == nil {
		var units h264.AVCC
		units, err = readFLVPicture(in)
		if err != nil {
			break
		}
		if failure := b.send(units, <-times); failure != nil {
			return failure
		}
	}
	return fmt.Errorf("encode the picture: %w", cmp.Or(encoder.Wait(), ffmpeg.ErrStopped))
}

// send gives a picture the source's closed captions back, and follows it with the sound and data that waited for it.
func (b *burner) send(units [][]byte, at time.Duration) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	// What is a minute ahead is by a clock that has since started again.
	reached := func(due time.Duration) bool { return due <= at || due > at+time.Minute }
	p := picture{codec: codecH264, units: units, decoded: at, shown: at, keyframe: h264.IsRandomAccess(units)}
	p.units = recaption(p, func([]triple) []triple { return b.carried[at] })
	maps.DeleteFunc(b.carried, func(shown time.Duration, _ []triple) bool { return reached(shown) })
	err := b.next.writePicture(p)
	for err == nil && len(b.waiting) > 0 && reached(b.waiting[0].GetHeader().GetMediaTime().AsDuration()) {
		err = b.next.writeOther(b.waiting[0])
		b.waiting = b.waiting[1:]
	}
	return err
}

// readFLVPicture passes over the tags that hold no picture (Adobe's FLV specification, annex E).
func readFLVPicture(in io.Reader) (units h264.AVCC, err error) {
	const videoTag, avcHeader, avcUnits = 9, 5, 1
	for {
		// The size of the tag before comes first.
		var header [4 + 11]byte
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return nil, err
		}
		body := make([]byte, binary.BigEndian.Uint32(header[4:])&0xffffff)
		if _, err := io.ReadFull(in, body); err != nil {
			return nil, err
		}
		if header[4] == videoTag && len(body) > avcHeader && body[1] == avcUnits {
			err = units.Unmarshal(body[avcHeader:])
			return units, err
		}
	}
}
