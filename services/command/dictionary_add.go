package command

import (
	"context"
	"errors"
	"fmt"
	"os"

	"signwire/models"
	"signwire/services/settings"
	"signwire/tracker"
	"signwire/translator/dictionary"
	"signwire/translator/sign"
)

type dictionaryAddCommand struct {
	deviceFlag
	First    string   `arg:"" name:"gloss|folder" help:"The sign's English keyword. Or, alone, a folder whose videos or subfolders are named by gloss."`
	Clips    []string `arg:"" name:"clip" optional:"" help:"Videos of that one sign, or folders of them."`
	Language string   `enum:"auslan,bsl" default:"auslan" placeholder:"LANGUAGE" help:"Teach the sign as auslan or bsl (default: ${default})."`
	From     moment   `placeholder:"TIME" help:"Teach the part of the video from this time, such as 83.5 or 1:23.5."`
	To       moment   `placeholder:"TIME" help:"Teach the part of the video up to this time."`
}

func (*dictionaryAddCommand) takes(s settings.Setting) bool { return s.Is("region") }

// Run teaches every clip that it can, and fails at the end if there was one that it could not.
func (c *dictionaryAddCommand) Run(ctx context.Context, console *console) error {
	clips, others, err := c.find()
	if err != nil {
		return err
	}
	for _, other := range others {
		_, _ = fmt.Fprintf(console.stderr, "skipped %q: it is not named as a video is\n", other)
	}
	if len(clips) == 0 {
		return errors.New("found no video to teach from")
	}
	if (c.From.given || c.To.given) && len(clips) > 1 {
		return errors.New("--from and --to cut one sign from one video: name only that video")
	}
	if c.To.given && (c.To.Duration <= c.From.Duration || c.To.Duration-c.From.Duration > dictionary.LongestClip) {
		return fmt.Errorf("--to must be after --from, by at most %v", dictionary.LongestClip)
	}
	t := teacher{from: c.From, to: c.To, language: c.Language, region: console.settings.Main.Region.Box()}
	t.folder, err = openDictionary(console)
	if err != nil {
		return err
	}
	runtime, err := c.ProvideRuntime(console)
	if err != nil {
		return err
	}
	t.poses, err = tracker.LoadModels(runtime)
	if err != nil {
		return err
	}
	t.encoder, err = sign.LoadEncoder(runtime, models.Signs())
	if err != nil {
		return err
	}
	err = t.teachAll(ctx, clips, console)
	if len(t.taught) == 0 || ctx.Err() != nil {
		return err
	}
	return errors.Join(err, t.check(ctx, console, runtime))
}

func (c *dictionaryAddCommand) find() (clips []dictionary.Clip, others []string, err error) {
	const usage = "write `signwire dictionary add GLOSS CLIP...` or `signwire dictionary add FOLDER`"
	if dictionary.IsVideoName(c.First) && !isFolder(c.First) {
		return nil, nil, fmt.Errorf("%q needs a gloss before it: %s", c.First, usage)
	}
	if len(c.Clips) == 0 {
		if !isFolder(c.First) {
			return nil, nil, fmt.Errorf("%q is not a folder, and no clip follows it: %s", c.First, usage)
		}
		return dictionary.FindClips(c.First)
	}
	gloss, err := dictionary.ParseGloss(c.First)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; %s", err, usage)
	}
	for _, path := range c.Clips {
		// "add thank you clip.mp4" must not teach "thank".
		if _, err := os.Stat(path); err != nil {
			return nil, nil, fmt.Errorf("%w (put quotes around a gloss of several words)", err)
		}
		inside, skipped := []dictionary.Clip{{Path: path, Gloss: gloss}}, []string(nil)
		if isFolder(path) {
			inside, skipped, err = dictionary.ClipsOf(gloss, path)
			if err != nil {
				return nil, nil, err
			}
		}
		clips, others = append(clips, inside...), append(others, skipped...)
	}
	return clips, others, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
