package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"signwire/internal/pose"
	"signwire/internal/sign"
	"signwire/models"
)

// spotCommand lets training and the figures run the product's own spotter on poses that were tracked once.
type spotCommand struct {
	deviceFlag
	Tables    []string `arg:"" name:"table" help:"Poses, as signwire poses writes them."`
	Pack      string   `placeholder:"DIR" help:"The sign pack to read with, instead of the default one."`
	Languages []string `help:"The languages whose signs are used, the preferred one first."`
	Features  bool     `help:"Write the encoder's features too."`
}

// spottedTable is one line of output.
type spottedTable struct {
	Signs    []spottedSign `json:"signs"`
	Features [][]float32   `json:"features,omitempty"`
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
	for _, path := range c.Tables {
		line, err := c.spot(sign.NewSpotter(encoder, sign.Options{Languages: c.Languages}), path)
		if err == nil {
			err = json.NewEncoder(console.stdout).Encode(line)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (c *spotCommand) spot(spotter *sign.Spotter, path string) (*spottedTable, error) {
	table, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	poses, err := pose.ReadTable(table)
	if err != nil {
		return nil, err
	}
	line := &spottedTable{Signs: []spottedSign{}}
	var now float64
	keep := func(spotted sign.Spotted, err error) error {
		for i, each := range spotted.Signs {
			kept := spottedSign{
				Start: each.GetStart().AsDuration().Seconds(), End: each.GetEnd().AsDuration().Seconds(), Given: now,
				Headshake: each.GetHeadshake(), Evidence: spotted.Evidence[i],
			}
			for _, candidate := range each.GetCandidates() {
				kept.Candidates, kept.Scores = append(kept.Candidates, candidate.GetGloss()), append(kept.Scores, candidate.GetScore())
			}
			line.Signs = append(line.Signs, kept)
		}
		if c.Features {
			for _, feature := range spotted.Features {
				line.Features = append(line.Features, feature.Values)
			}
		}
		return err
	}
	for _, p := range poses {
		now = p.GetHeader().GetMediaTime().AsDuration().Seconds()
		if err := keep(spotter.Read(p)); err != nil {
			return nil, err
		}
	}
	return line, keep(spotter.Flush())
}
