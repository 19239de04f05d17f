package command

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/internal/pose"
	"signwire/models"
	pb "signwire/proto/signwire/v1"
	"signwire/translator"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

// spotCommand lets training run the product's own search on poses, and fit the confidence to what it finds.
type spotCommand struct {
	deviceFlag
	Tables   []string `arg:"" name:"table" help:"Poses, as signwire poses writes them."`
	Pack     string   `placeholder:"DIR" help:"The sign model to read with, instead of the default one."`
	Features bool     `help:"Write the encoder's features too."`
	Spelling bool     `help:"Set the signs against the fingerspelling, as signwire caption does."`
}

func (c *spotCommand) Run(console *console, runtime *inference.Runtime) error {
	pack := models.Signs()
	if c.Pack != "" {
		pack = os.DirFS(c.Pack)
	}
	encoder, err := sign.LoadEncoder(runtime, pack)
	if err != nil {
		return err
	}
	lexicon, err := spelled.LoadLexicon(filepath.Join(runtime.Assets(), "words"))
	if err != nil {
		return err
	}
	var letters *fsdetect.Model
	if c.Spelling {
		letters, err = fsdetect.LoadModel(runtime, models.Fingerspelling())
		if err != nil {
			return err
		}
	}
	for _, path := range c.Tables {
		record := &spotRecord{Signs: []spottedSign{}, Spelled: []string{}, spotter: sign.NewSpotter(encoder, sign.Options{})}
		if err := record.read(translator.New(lexicon, translator.Options{Spotter: record}), letters, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if !c.Features {
			record.Features = nil
		}
		if err := json.NewEncoder(console.stdout).Encode(record); err != nil {
			return err
		}
	}
	return nil
}

// spotRecord is one line of output. It stands between a translator and its spotter, and keeps what passes.
type spotRecord struct {
	Signs []spottedSign `json:"signs"`
	// Spelled has the spelled words that would be shown.
	Spelled  []string    `json:"spelled"`
	Features [][]float32 `json:"features,omitempty"`

	spotter *sign.Spotter
	// weighed has the latest evidence for each start, in seconds.
	weighed map[float64]sign.Evidence
}

type spottedSign struct {
	Start      float64       `json:"start"`
	End        float64       `json:"end"`
	Candidates []string      `json:"candidates"`
	Scores     []float32     `json:"scores"`
	Evidence   sign.Evidence `json:"evidence"`
}

// read takes a table through a translator. Without a model for the letters, nothing is spelled.
func (r *spotRecord) read(searcher *translator.Translator, letters *fsdetect.Model, path string) error {
	poses, err := pose.ReadTableFile(path)
	if err != nil {
		return err
	}
	r.weighed = map[float64]sign.Evidence{}
	take := func(reading *pb.Reading, err error) error {
		if err != nil {
			return err
		}
		return r.keepWords(searcher.Reading(reading))
	}
	spell := func(p *pb.Pose) (*pb.Reading, error) {
		return &pb.Reading{Header: p.GetHeader(), ReadUntil: p.GetHeader().GetMediaTime()}, nil
	}
	var reader *fsdetect.Reader
	if letters != nil {
		reader = fsdetect.New(letters)
		spell = reader.Read
	}
	for _, p := range poses {
		if err := errors.Join(r.keepWords(searcher.Pose(p)), take(spell(p))); err != nil {
			return err
		}
	}
	if reader != nil {
		err = take(reader.Flush())
	}
	return cmp.Or(err, r.keepWords(searcher.Flush()))
}

func (r *spotRecord) keepWords(result translator.Result) error {
	for _, word := range result.Words {
		seen := word.GetSign()
		if seen == nil {
			continue
		}
		start := seen.GetStart().AsDuration().Seconds()
		kept := spottedSign{Start: start, End: seen.GetEnd().AsDuration().Seconds(), Evidence: r.weighed[start]}
		for _, candidate := range seen.GetCandidates() {
			kept.Candidates = append(kept.Candidates, candidate.GetGloss())
			kept.Scores = append(kept.Scores, candidate.GetScore())
		}
		r.Signs = append(r.Signs, kept)
	}
	for _, draft := range result.Drafts {
		for _, word := range draft.Read().GetWords() {
			if draft.Read().GetFinal() && word.GetSpelling() != nil {
				r.Spelled = append(r.Spelled, word.GetText())
			}
		}
	}
	return result.Err
}

func (r *spotRecord) Read(p *pb.Pose) (sign.Spotted, error) { return r.keepFeatures(r.spotter.Read(p)) }

func (r *spotRecord) Flush() (sign.Spotted, error) { return r.keepFeatures(r.spotter.Flush()) }

func (r *spotRecord) Chances(evidence sign.Evidence) []float64 {
	r.weighed[evidence.Start] = evidence
	return r.spotter.Chances(evidence)
}

func (r *spotRecord) keepFeatures(spotted sign.Spotted, err error) (sign.Spotted, error) {
	for _, feature := range spotted.Features {
		r.Features = append(r.Features, feature.Values)
	}
	return spotted, err
}
