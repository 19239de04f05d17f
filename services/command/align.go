package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"signwire/internal/inference"
	"signwire/internal/pose"
	learning "signwire/services/learn"
	"signwire/services/settings"
	"signwire/translator/learn"
	"signwire/translator/sign"
)

// alignCommand gives training the alignments that `signwire learn` uses. All its times are in seconds.
type alignCommand struct {
	Videos string `arg:"" help:"A file with one JSON object on each line: table, sentences, and lag if it is known."`
	deviceFlag
}

type alignLine struct {
	Table     string
	Lag       *float64
	Sentences []struct {
		Start, End float64
		Text       string
		Spelled    []learn.Name
		HeldBack   bool `json:"held_back"`
	}
}

type alignedLine struct {
	// Lag is null when there is too little evidence, and Says puts it in words.
	Lag   *float64      `json:"lag"`
	Basis string        `json:"basis"`
	Says  string        `json:"says"`
	Signs []alignedWord `json:"signs"`
	Names []alignedWord `json:"names"`
}

type alignedWord struct {
	Start   float64 `json:"start"`
	End     float64 `json:"end"`
	Text    string  `json:"text"`
	New     bool    `json:"new,omitempty"`
	Letters string  `json:"letters,omitempty"`
	Read    string  `json:"read,omitempty"`
}

func (*alignCommand) takes(s settings.Setting) bool { return s.Is("pack") }

// Run writes one line for each video.
func (c *alignCommand) Run(ctx context.Context, console *console, runtime *inference.Runtime) error {
	file, err := os.Open(c.Videos)
	if err != nil {
		return err
	}
	defer file.Close()
	pack, err := console.settings.Packs.Find(console.settings.Main.Pack)
	if err != nil {
		return err
	}
	models, err := learning.LoadModels(runtime, pack)
	if err != nil {
		return err
	}
	var videos []*learn.Video
	for in := json.NewDecoder(file); in.More(); {
		var line alignLine
		if err := in.Decode(&line); err != nil {
			return fmt.Errorf("%s: %w", c.Videos, err)
		}
		video, err := line.read(models)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", line.Table, err)
		}
		videos = append(videos, video)
	}
	aligned, err := learn.Align(ctx, videos, models.English(), func(int, int) {})
	for _, each := range aligned {
		err = errors.Join(err, json.NewEncoder(console.stdout).Encode(lineOf(each)))
	}
	return err
}

func (l alignLine) read(models *learning.Models) (*learn.Video, error) {
	duration := func(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
	video := &learn.Video{}
	if l.Lag != nil {
		video.Lag = new(duration(*l.Lag))
	}
	for _, each := range l.Sentences {
		span := learn.Span{Start: duration(each.Start), End: duration(each.End)}
		video.Sentences = append(video.Sentences, learn.Sentence{Span: span, Text: each.Text, Spelled: each.Spelled, HeldBack: each.HeldBack})
	}
	poses, err := pose.ReadTableFile(l.Table)
	if err != nil {
		return nil, err
	}
	reader := models.NewReader(video, sign.Options{})
	return video, errors.Join(reader.Read(poses), reader.Flush())
}

func lineOf(aligned learn.Aligned) alignedLine {
	line := alignedLine{Lag: secondsOfLag(aligned.Lag), Basis: aligned.Lag.Basis, Says: aligned.Lag.String(), Signs: []alignedWord{}, Names: []alignedWord{}}
	for _, each := range aligned.Signs {
		line.Signs = append(line.Signs, wordOfSign(each))
	}
	for _, each := range aligned.Names {
		line.Names = append(line.Names, wordOfName(each))
	}
	return line
}

func secondsOfLag(lag learn.Lag) *float64 {
	if !lag.Known() {
		return nil
	}
	return new(lag.Time.Seconds())
}

func wordOfSign(s learn.Sign) alignedWord {
	return alignedWord{Start: s.Start.Seconds(), End: s.End.Seconds(), Text: s.Gloss, New: s.New}
}

func wordOfName(n learn.SpelledName) alignedWord {
	return alignedWord{Start: n.Start.Seconds(), End: n.End.Seconds(), Text: n.Text, Letters: n.Letters, Read: n.Read}
}
