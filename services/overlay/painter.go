package overlay

import (
	"fmt"
	"image"
	"image/color"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"

	"signwire/internal/confidence"
	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	// drawnConfidence leaves out the body points that the tracker only guessed, such as hips below the picture.
	drawnConfidence = 0.3
)

// palette holds the inks, as BT.601 with video levels.
type palette struct{ signer, other, left, right, text, plate color.YCbCr }

// painter draws on frames of one size.
type painter struct {
	size         image.Point
	ink          palette
	stroke       int
	small, large font.Face
}

func newPainter(size image.Point) (*painter, error) {
	typeface, err := opentype.Parse(gobold.TTF)
	if err != nil {
		return nil, fmt.Errorf("read the overlay's font: %w", err)
	}
	short := min(size.X, size.Y)
	p := &painter{size: size, stroke: max(1, short/300), ink: palette{
		signer: color.YCbCr{Y: 160, Cb: 90, Cr: 60},   // green
		other:  color.YCbCr{Y: 170, Cb: 128, Cr: 128}, // grey
		left:   color.YCbCr{Y: 165, Cb: 170, Cr: 55},  // blue
		right:  color.YCbCr{Y: 165, Cb: 50, Cr: 180},  // orange
		text:   color.YCbCr{Y: 235, Cb: 128, Cr: 128},
		plate:  color.YCbCr{Y: 24, Cb: 128, Cr: 128},
	}}
	p.small, err = opentype.NewFace(typeface, &opentype.FaceOptions{Size: max(10, float64(short)/36), DPI: 72})
	if err != nil {
		return nil, err
	}
	p.large, err = opentype.NewFace(typeface, &opentype.FaceOptions{Size: max(14, float64(short)/15), DPI: 72})
	return p, err
}

// paint draws a pose and a spelling, either of which may be nil.
func (p *painter) paint(frame *image.YCbCr, seen *pb.Pose, spelling *pb.Spelling) {
	for _, other := range seen.GetOthers() {
		p.person(pen{frame, p.ink.other, p.stroke}, "person", other)
	}
	if signer := seen.GetSigner(); signer != nil {
		p.person(pen{frame, p.ink.signer, p.stroke + 1}, "signer", signer)
	}
	p.bones(pen{frame, p.ink.text, p.stroke}, seen.GetBody(), [][]int{
		{pose.LeftWrist, pose.LeftElbow, pose.LeftShoulder, pose.RightShoulder, pose.RightElbow, pose.RightWrist},
		{pose.LeftShoulder, pose.LeftHip, pose.RightHip, pose.RightShoulder},
	})
	for i := range len(seen.GetFace()) / pose.Stride {
		if at, ok := p.point(seen.GetFace(), i); ok {
			pen{frame, p.ink.signer, p.stroke}.dot(at)
		}
	}
	fingers := [][]int{{0, 1, 2, 3, 4}, {0, 5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16}, {0, 17, 18, 19, 20}, {5, 9, 13, 17}}
	p.bones(pen{frame, p.ink.left, p.stroke}, seen.GetLeftHand(), fingers)
	p.bones(pen{frame, p.ink.right, p.stroke}, seen.GetRightHand(), fingers)
	p.letters(frame, spelling)
}

func (p *painter) person(outline pen, role string, person *pb.Person) {
	box := person.GetBox()
	from, to := p.pixel(box.GetLeft(), box.GetTop()), p.pixel(box.GetRight(), box.GetBottom())
	corners := []image.Point{from, {to.X, from.Y}, to, {from.X, to.Y}}
	for i, corner := range corners {
		outline.line(corner, corners[(i+1)%len(corners)])
	}
	label := typeset(p.small, fmt.Sprintf("%s %d, signing %.0f%%", role, person.GetId(), 100*person.GetSigning()))
	at := image.Pt(max(0, min(from.X, p.size.X-label.Rect.Dx())), max(0, from.Y-label.Rect.Dy()))
	outline.label(label, at, p.ink.plate)
}

func (p *painter) bones(stroke pen, points []float32, chains [][]int) {
	for _, chain := range chains {
		for i := range chain[1:] {
			from, fromSeen := p.point(points, chain[i])
			to, toSeen := p.point(points, chain[i+1])
			if fromSeen && toSeen {
				stroke.line(from, to)
			}
		}
	}
}

// letters writes a spelling at the foot of the picture. One that is too doubtful to caption is grey.
func (p *painter) letters(frame *image.YCbCr, spelling *pb.Spelling) {
	if spelling.GetLetters() == "" {
		return
	}
	text, ink := spelling.GetLetters()+"…", p.ink.text
	if spelling.GetFinal() {
		text = fmt.Sprintf("%s  %.0f%%", spelling.GetLetters(), 100*spelling.GetConfidence())
	}
	if spelling.GetConfidence() < confidence.Showable {
		ink = p.ink.other
	}
	label := typeset(p.large, text)
	margin := p.size.Y / 24
	at := image.Pt(min(margin, p.size.X-label.Rect.Dx()), p.size.Y-margin-label.Rect.Dy())
	pen{frame, p.ink.plate, p.stroke}.label(label, at, ink)
}

func (p *painter) point(points []float32, index int) (image.Point, bool) {
	if len(points) < (index+1)*pose.Stride {
		return image.Point{}, false
	}
	values := points[index*pose.Stride:]
	return p.pixel(values[0], values[1]), values[3] >= drawnConfidence
}

// pixel keeps a point within a picture's length of the picture, which bounds the work of drawing a line to it.
func (p *painter) pixel(x, y float32) image.Point {
	scale := func(fraction float32, length int) int {
		return min(max(int(fraction*float32(length)), -length), 2*length)
	}
	return image.Pt(scale(x, p.size.X), scale(y, p.size.Y))
}
