package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/internal/pose"
	"signwire/internal/sign"
	"signwire/models"
	pb "signwire/proto/signwire/v1"
	"signwire/translator"
)

// spotCommand lets training and the figures run the product's own spotter on poses that were tracked once.
type spotCommand struct {
	deviceFlag
	Tables    []string `arg:"" name:"table" help:"Poses, as signwire poses writes them."`
	Pack      string   `placeholder:"DIR" help:"The sign pack to read with, instead of the default one."`
	Languages []string `help:"The languages whose signs are used, the preferred one first."`
	Features  bool     `help:"Write the encoder's features too."`
	Captioned bool     `help:"Weigh the signs against the fingerspelling, as signwire caption does."`
}

func (c *spotCommand) Run(console *console) (err error) {
	runtime, err := c.openRuntime(console)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runtime.Close()) }()
	pack := models.Signs()
	if c.Pack != "" {
		pack = os.DirFS(c.Pack)
	}
	encoder, err := sign.LoadEncoder(runtime, pack)
	if err != nil {
		return err
	}
	read := spotAlone
	if c.Captioned {
		if read, err = spotBesideSpelling(runtime); err != nil {
			return err
		}
	}
	for _, path := range c.Tables {
		record := &spotRecord{Signs: []spottedSign{}, spotter: sign.NewSpotter(encoder, sign.Options{Languages: c.Languages})}
		if err := c.spot(read, record, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := json.NewEncoder(console.stdout).Encode(record); err != nil {
			return err
		}
	}
	return nil
}

func (c *spotCommand) spot(read spotting, record *spotRecord, path string) error {
	poses, err := pose.ReadTableFile(path)
	if err != nil {
		return err
	}
	if err = read(record, poses); !c.Features {
		record.Features = nil
	}
	return err
}

// spotting fills a record from a table's poses.
type spotting func(*spotRecord, []*pb.Pose) error

func spotAlone(record *spotRecord, poses []*pb.Pose) error {
	for _, p := range poses {
		if _, err := record.Read(p); err != nil {
			return err
		}
	}
	_, err := record.Flush()
	return err
}

func spotBesideSpelling(runtime *inference.Runtime) (spotting, error) {
	model, err := fsdetect.LoadModel(runtime, models.Fingerspelling())
	if err != nil {
		return nil, err
	}
	assets, err := inference.AssetsDir()
	if err != nil {
		return nil, err
	}
	lexicon, err := translator.LoadLexicon(filepath.Join(assets, "words"))
	return func(record *spotRecord, poses []*pb.Pose) error {
		reader, weigher := fsdetect.New(model), translator.New(lexicon, translator.Options{Spotter: record})
		take := func(reading *pb.Reading, err error) error {
			if err != nil {
				return err
			}
			return record.revise(weigher.Reading(reading))
		}
		for _, p := range poses {
			if err := errors.Join(record.revise(weigher.Pose(p)), take(reader.Read(p))); err != nil {
				return err
			}
		}
		return errors.Join(take(reader.Flush()), record.revise(weigher.Flush()))
	}, err
}

// spotRecord is one line of output. It is a spotter that keeps all that it gives.
type spotRecord struct {
	Signs    []spottedSign `json:"signs"`
	Features [][]float32   `json:"features,omitempty"`

	spotter *sign.Spotter
	now     float64
}

type spottedSign struct {
	Start      float64       `json:"start"`
	End        float64       `json:"end"`
	Given      float64       `json:"given"` // the time of the pose that brought it out
	Candidates []string      `json:"candidates"`
	Scores     []float32     `json:"scores"`
	Headshake  bool          `json:"headshake"`
	Evidence   sign.Evidence `json:"evidence"`
}

func (s *spottedSign) setCandidates(of *pb.Sign) {
	s.Candidates, s.Scores = nil, nil
	for _, candidate := range of.GetCandidates() {
		s.Candidates, s.Scores = append(s.Candidates, candidate.GetGloss()), append(s.Scores, min(candidate.GetScore(), of.GetConfidence()))
	}
}

func (r *spotRecord) Read(p *pb.Pose) (sign.Spotted, error) {
	r.now = p.GetHeader().GetMediaTime().AsDuration().Seconds()
	return r.keep(r.spotter.Read(p))
}

func (r *spotRecord) Flush() (sign.Spotted, error) { return r.keep(r.spotter.Flush()) }

func (r *spotRecord) keep(spotted sign.Spotted, err error) (sign.Spotted, error) {
	for i, each := range spotted.Signs {
		kept := spottedSign{
			Start: each.GetStart().AsDuration().Seconds(), End: each.GetEnd().AsDuration().Seconds(), Given: r.now,
			Headshake: each.GetHeadshake(), Evidence: spotted.Evidence[i],
		}
		kept.setCandidates(each)
		r.Signs = append(r.Signs, kept)
	}
	for _, feature := range spotted.Features {
		r.Features = append(r.Features, feature.Values)
	}
	return spotted, err
}

// revise gives signs the candidates and the confidence with which the translator reports them.
func (r *spotRecord) revise(result translator.Result) error {
	for _, word := range result.Words {
		start := word.GetSign().GetStart().AsDuration().Seconds()
		if at := slices.IndexFunc(r.Signs, func(s spottedSign) bool { return s.Start == start }); at >= 0 && word.GetSign() != nil {
			r.Signs[at].setCandidates(word.GetSign())
		}
	}
	return result.Err
}
