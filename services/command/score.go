package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"signwire/captioner/subtitle"
	"signwire/internal/inference"
	"signwire/services/offline"
	"signwire/services/score"
)

// scoreCommand sets what would air against the subtitles beside each video.
type scoreCommand struct {
	Format string `enum:"text,jsonl,srt,vtt" default:"text" placeholder:"FORMAT" help:"Write text, the default, or jsonl. With srt or vtt, write text and prefer subtitles of that kind."`
	batchFlags
}

// subtitleFile is the reference for one video.
type subtitleFile struct {
	path string
	cues []subtitle.Cue
}

func (c *scoreCommand) Run(ctx context.Context, console *console) error {
	return c.runBatch(console, func(load modelLoader, options offline.Options, reporter *captionReporter) error {
		// Tracking can take hours, so every fault of the subtitles is reported first.
		references := map[string]subtitleFile{}
		for _, video := range c.Videos {
			reference, err := subtitlesOf(video, c.Format == "vtt")
			if err != nil {
				reporter.Failed(video, err)
			}
			references[video] = reference
		}
		if reporter.failed {
			return nil
		}
		assets, err := inference.AssetsDir()
		if err != nil {
			return err
		}
		english, err := score.LoadEnglish(assets)
		if err != nil {
			return err
		}
		files, err := offline.Collect(ctx, c.Videos, load, options, reporter)
		if err != nil || len(files) == 0 {
			return err
		}
		report := newScoreReport(english, files, references)
		if c.Format == "jsonl" {
			return report.writeJSON(reporter.above(console.stdout))
		}
		return report.writeText(reporter.above(console.stdout))
	})
}

func subtitlesOf(video string, preferVTT bool) (subtitleFile, error) {
	path, err := findSubtitles(video, preferVTT)
	if err != nil {
		return subtitleFile{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return subtitleFile{}, err
	}
	defer file.Close()
	cues, err := subtitle.Read(file)
	if err != nil {
		return subtitleFile{}, fmt.Errorf("subtitles %s: %w", path, err)
	}
	return subtitleFile{path: path, cues: cues}, nil
}

// findSubtitles looks for the video's name with another extension, in either case.
func findSubtitles(video string, preferVTT bool) (string, error) {
	if _, err := os.Stat(video); err != nil {
		return "", errors.Unwrap(err)
	}
	stem := strings.TrimSuffix(video, filepath.Ext(video))
	extensions := []string{".srt", ".SRT", ".Srt", ".vtt", ".VTT", ".Vtt"}
	if preferVTT {
		extensions = append(extensions[3:], extensions[:3]...)
	}
	for _, extension := range extensions {
		if _, err := os.Lstat(stem + extension); err == nil {
			return stem + extension, nil
		}
	}
	return "", fmt.Errorf("it has no subtitles: save them as %[1]s.srt or %[1]s.vtt, or leave that file empty if nothing is signed", stem)
}
