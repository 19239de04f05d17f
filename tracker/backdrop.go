package tracker

import (
	"bytes"
	"image"
	"image/jpeg"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	backdropInterval = time.Second
	// cutBackdropInterval bounds the work when flashing lights make every frame look like a cut.
	cutBackdropInterval = 100 * time.Millisecond
	// backdropSide keeps a news ticker legible, and the JPEG well inside a NATS message.
	backdropSide    = 1280
	backdropQuality = 75
)

// Backdrop is a picture with the signer painted out.
type Backdrop struct {
	Time time.Duration
	// Picture is in JPEG's full range, and is the receiver's to keep.
	Picture *image.YCbCr
	Cut     bool
}

// Message compresses the backdrop for another process. That costs about as much as tracking a frame.
func (b *Backdrop) Message() (*pb.Backdrop, error) {
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, b.Picture, &jpeg.Options{Quality: backdropQuality})
	return &pb.Backdrop{Header: &pb.Header{MediaTime: durationpb.New(b.Time)}, Jpeg: encoded.Bytes(), Cut: b.Cut}, err
}

// paintOut returns a copy of the picture with some boxes painted grey.
func paintOut(picture *image.YCbCr, masks []box) *image.YCbCr {
	scale := min(1, backdropSide/float64(max(picture.Rect.Dx(), picture.Rect.Dy())))
	size := pictureSize(picture).times(scale)
	backdrop := image.NewYCbCr(image.Rect(0, 0, max(1, int(size.x)), max(1, int(size.y))), image.YCbCrSubsampleRatio420)

	// Video keeps to limited range, and JPEG uses the full one.
	var luma, chroma [256]byte
	for value := range luma {
		luma[value] = byte(clamp(float64(value-16)*255/219, 0, 255))
		chroma[value] = byte(clamp(float64(value-128)*255/224+128, 0, 255))
	}
	resizePlane(backdrop.Y, backdrop.YStride, picture.Y, picture.YStride, &luma)
	resizePlane(backdrop.Cb, backdrop.CStride, picture.Cb, picture.CStride, &chroma)
	resizePlane(backdrop.Cr, backdrop.CStride, picture.Cr, picture.CStride, &chroma)

	grey := bytes.Repeat([]byte{128}, backdrop.YStride)
	for _, mask := range masks {
		low, high := mask.low.times(scale), mask.high.times(scale)
		area := image.Rect(int(low.x), int(low.y), int(high.x), int(high.y)).Intersect(backdrop.Rect)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			copy(backdrop.Y[backdrop.YOffset(area.Min.X, y):][:area.Dx()], grey)
			from, to := backdrop.COffset(area.Min.X, y), backdrop.COffset(area.Max.X-1, y)+1
			copy(backdrop.Cb[from:to], grey)
			copy(backdrop.Cr[from:to], grey)
		}
	}
	return backdrop
}

func resizePlane(to []byte, toStride int, from []byte, fromStride int, levels *[256]byte) {
	rows, fromRows := len(to)/toStride, len(from)/fromStride
	step := fromStride << 16 / toStride
	for row := range rows {
		source, target := from[row*fromRows/rows*fromStride:], to[row*toStride:][:toStride]
		for column := range target {
			target[column] = levels[source[column*step>>16]]
		}
	}
}
