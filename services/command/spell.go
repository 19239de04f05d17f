package command

import (
	"fmt"
	"io"
	"os"

	"google.golang.org/protobuf/encoding/protojson"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

// spellCommand lets training measure a pack with the product's own decoding.
type spellCommand struct {
	deviceFlag
	Tables []string `arg:"" name:"table" help:"Poses, as signwire poses writes them."`
	Pack   string   `required:"" placeholder:"DIR" help:"The fingerspelling pack to read with."`
}

func (c *spellCommand) Run(console *console, runtime *inference.Runtime) error {
	model, err := fsdetect.LoadModel(runtime, os.DirFS(c.Pack))
	if err != nil {
		return err
	}
	for _, path := range c.Tables {
		if err := spellTable(fsdetect.New(model), path, console.stdout); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// spellTable writes one line: a Reading with all of the table's final spellings.
func spellTable(reader *fsdetect.Reader, path string, out io.Writer) error {
	poses, err := pose.ReadTableFile(path)
	if err != nil {
		return err
	}
	var all pb.Reading
	keep := func(reading *pb.Reading, err error) error {
		for _, spelling := range reading.GetSpellings() {
			if spelling.GetFinal() && spelling.GetLetters() != "" {
				all.Spellings = append(all.Spellings, spelling)
			}
		}
		return err
	}
	for _, p := range poses {
		if err := keep(reader.Read(p)); err != nil {
			return err
		}
	}
	if err := keep(reader.Flush()); err != nil {
		return err
	}
	line, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(&all)
	if err == nil {
		_, err = fmt.Fprintf(out, "%s\n", line)
	}
	return err
}
