package scene

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// A layer paints part of a 1280x720 backdrop.
type layer func(testing.TB, *image.RGBA)

func paint(tb testing.TB, layers ...layer) []byte {
	tb.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, 1280, 720))
	block(picture.Rect, color.RGBA{16, 32, 80, 255})(tb, picture)
	for _, next := range layers {
		next(tb, picture)
	}
	var encoded bytes.Buffer
	require.NoError(tb, jpeg.Encode(&encoded, picture, nil))
	return encoded.Bytes()
}

func block(area image.Rectangle, colour color.Color) layer {
	return func(_ testing.TB, picture *image.RGBA) {
		draw.Draw(picture, area, image.NewUniform(colour), image.Point{}, draw.Src)
	}
}

func mask(left, right int) layer {
	return block(image.Rect(left, 100, right, 700), color.Gray{Y: maskLevel})
}

func text(words string, x, baseline int, size float64) layer {
	return func(tb testing.TB, picture *image.RGBA) {
		typeface, err := opentype.Parse(gobold.TTF)
		require.NoError(tb, err)
		face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72})
		require.NoError(tb, err)
		(&font.Drawer{Dst: picture, Src: image.White, Face: face, Dot: fixed.P(x, baseline)}).DrawString(words)
	}
}

func headline(words string) layer { return text(words, 60, 600, 40) }

// footage fills the story's window with upright stripes, which no detector takes for text. Each seed is another shot.
func footage(seed uint64) layer {
	return func(tb testing.TB, picture *image.RGBA) {
		random := rand.New(rand.NewPCG(seed, 0))
		for x := 0; x < 640; x += cellSide {
			block(image.Rect(x, 100, x+cellSide, 450), color.Gray{Y: uint8(random.IntN(200))})(tb, picture)
			block(image.Rect(x, 100, x+1, 450), color.White)(tb, picture)
		}
	}
}

func backdropAt(second int, jpeg []byte) *pb.Backdrop {
	return &pb.Backdrop{Header: &pb.Header{MediaTime: durationpb.New(time.Duration(second) * time.Second)}, Jpeg: jpeg}
}

func readAt(tb testing.TB, w *Watcher, second int, jpeg []byte) Seen {
	tb.Helper()
	seen, err := w.Read(backdropAt(second, jpeg))
	require.NoError(tb, err)
	return seen
}
