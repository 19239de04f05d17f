package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"signwire/captioner/subtitle"
	"signwire/internal/inference"
	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
	"signwire/services/offline"
	"signwire/services/score"
	"signwire/services/settings"
	"signwire/services/translator/translation"
)

// forever is longer than any passage.
const forever = 10_000 * time.Hour

// replayCommand lets training and evaluation run the product on poses that were tracked once.
type replayCommand struct {
	Passages string `arg:"" help:"A file with one JSON object on each line: table, scenes, previous and references."`
	Cues     bool   `help:"Make the cues too."`
	deviceFlag
}

type passageLine struct {
	Table, Previous string
	Scenes          []json.RawMessage
	// Texts to score the cues against, each as one subtitle that lasts for the whole passage.
	References []string
}

type replayedLine struct {
	Words []json.RawMessage `json:"words"`
	Cues  []string          `json:"cues"`
	// One for each reference.
	Scores []score.Result `json:"scores"`
}

func (*replayCommand) takes(s settings.Setting) bool {
	return s.Batch && !s.Is("video_stream", "threshold")
}

// Run writes one line for each passage.
func (c *replayCommand) Run(ctx context.Context, console *console, runtime *inference.Runtime) error {
	file, err := os.Open(c.Passages)
	if err != nil {
		return err
	}
	defer file.Close()
	channel := console.settings.Main
	pack, err := console.settings.Packs.Find(channel.Pack)
	if err != nil {
		return err
	}
	opened, err := translation.OpenSettings(console.settings.Process, channel, console.log)
	if err != nil {
		return err
	}
	// The signs that this user has taught are no part of the pack.
	if channel.Dictionary == "" {
		opened.Dictionary = nil
	}
	models, err := offline.LoadReaders(runtime, pack, opened, console.log)
	if err != nil {
		return err
	}
	english, err := score.LoadEnglish(runtime.Assets())
	if err != nil {
		return err
	}
	for in, out := json.NewDecoder(file), json.NewEncoder(console.stdout); in.More(); {
		var line passageLine
		if err := in.Decode(&line); err != nil {
			return fmt.Errorf("%s: %w", c.Passages, err)
		}
		answer, err := c.replay(ctx, models, english, line)
		if err == nil {
			err = out.Encode(answer)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", line.Table, err)
		}
	}
	return nil
}

func (c *replayCommand) replay(ctx context.Context, models offline.Models, english *score.English, line passageLine) (answer replayedLine, err error) {
	passage := offline.Passage{Previous: line.Previous}
	passage.Poses, err = pose.ReadTableFile(line.Table)
	if err != nil {
		return answer, err
	}
	for _, text := range line.Scenes {
		scene := &pb.Scene{}
		if err := protojson.Unmarshal(text, scene); err != nil {
			return answer, err
		}
		passage.Scenes = append(passage.Scenes, scene)
	}
	replayed, err := offline.Replay(ctx, models, passage, c.Cues)
	answer = replayedLine{Words: []json.RawMessage{}, Cues: []string{}, Scores: []score.Result{}}
	for _, cue := range replayed.Cues {
		answer.Cues = append(answer.Cues, strings.ReplaceAll(cue.Text, "\n", " "))
	}
	for _, text := range line.References {
		answer.Scores = append(answer.Scores, english.Compare(replayed.Cues, []subtitle.Cue{{End: forever, Text: text}}))
	}
	for _, word := range replayed.Words {
		text, unfit := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(word)
		answer.Words, err = append(answer.Words, text), errors.Join(err, unfit)
	}
	return answer, err
}
