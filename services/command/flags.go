package command

import (
	"fmt"
	"strconv"
	"strings"

	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
)

// deviceFlag is embedded by every command that runs a model.
type deviceFlag struct {
	Device string `enum:"auto,cpu,cuda" default:"auto" env:"SIGNWIRE_DEVICE" help:"Where the models run: auto, cpu or cuda."`
}

func (f deviceFlag) openRuntime(console *console) (*inference.Runtime, error) {
	assets, err := inference.AssetsDir()
	if err != nil {
		return nil, err
	}
	return inference.Open(assets, inference.Device(f.Device), console.log)
}

// readingFlags are embedded by every command that reads signing, so that live and file captions are set up alike.
type readingFlags struct {
	deviceFlag
	Region   region `placeholder:"LEFT,TOP,RIGHT,BOTTOM" help:"Read only the person in this part of the picture, given in fractions of its size, such as 0.6,0,1,1."`
	Glossary string `placeholder:"FILE" help:"Names and terms to expect, as a text or CSV file. It is read again when it changes."`
}

// region is the part of the picture to which an operator pins the signer. Its box is nil when none was given.
type region struct {
	box *pb.Box
}

// UnmarshalText reads LEFT,TOP,RIGHT,BOTTOM.
func (r *region) UnmarshalText(text []byte) error {
	var edges [4]float32
	fields := strings.Split(string(text), ",")
	if len(fields) != len(edges) {
		return fmt.Errorf("%q is not four numbers: write LEFT,TOP,RIGHT,BOTTOM, such as 0.6,0,1,1", text)
	}
	for i, field := range fields {
		edge, err := strconv.ParseFloat(strings.TrimSpace(field), 32)
		if inPicture := edge >= 0 && edge <= 1; err != nil || !inPicture {
			return fmt.Errorf("%q is not a fraction of the picture from 0 to 1", field)
		}
		edges[i] = float32(edge)
	}
	box := &pb.Box{Left: edges[0], Top: edges[1], Right: edges[2], Bottom: edges[3]}
	if box.Left >= box.Right || box.Top >= box.Bottom {
		return fmt.Errorf("%q is empty: LEFT must be less than RIGHT, and TOP less than BOTTOM", text)
	}
	r.box = box
	return nil
}
