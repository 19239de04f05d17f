package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"signwire/models"
	pb "signwire/proto/signwire/v1"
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
	t := teacher{language: c.Language, region: console.settings.Main.Region.Box()}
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
	return t.teachAll(ctx, clips, console)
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

// teacher turns clips into dictionary files.
type teacher struct {
	folder   *dictionary.Folder
	poses    *tracker.Models
	encoder  *sign.Encoder
	language string
	region   *pb.Box
}

// teachAll goes on after a faulty clip, and stops when it is interrupted or the dictionary is full.
func (t *teacher) teachAll(ctx context.Context, clips []dictionary.Clip, console *console) error {
	taught := 0
	for _, clip := range clips {
		added, err := t.teach(ctx, clip)
		switch {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("%w with %d of %d clips in the dictionary: run the same command to add the rest", errInterrupted, taught, len(clips))
		case errors.Is(err, dictionary.ErrFull):
			return fmt.Errorf("stopped at %q, with %d of %d clips taught: %w", clip.Path, taught, len(clips), err)
		case err != nil:
			_, _ = fmt.Fprintf(console.stderr, "signwire: %q: %v\n", clip.Path, err)
			continue
		case added:
			_, _ = fmt.Fprintf(console.stdout, "added %q from %q\n", clip.Gloss, clip.Path)
		default:
			_, _ = fmt.Fprintf(console.stdout, "already had %q from %q\n", clip.Gloss, clip.Path)
		}
		taught++
	}
	if taught < len(clips) {
		return fmt.Errorf("%d of %d clips could not be added", len(clips)-taught, len(clips))
	}
	return nil
}

func (t *teacher) teach(ctx context.Context, clip dictionary.Clip) (added bool, err error) {
	if clip.Err != nil {
		return false, clip.Err
	}
	var poses []*pb.Pose
	var first *time.Duration
	err = trackVideo(ctx, tracker.New(t.poses, tracker.Options{Region: t.region}), clip.Path, func(now, _ time.Duration, result tracker.Result) error {
		if first == nil {
			first = &now
		}
		if now-*first > dictionary.LongestClip {
			return fmt.Errorf("it is longer than %v: cut it down to one sign", dictionary.LongestClip)
		}
		poses = append(poses, result.Poses...)
		return nil
	})
	if err != nil {
		return false, err
	}
	poses = slices.DeleteFunc(poses, func(p *pb.Pose) bool { return p.GetSigner() == nil })
	if _, err := t.encoder.Embed(&pb.SignExample{Poses: poses}); err != nil {
		return false, err
	}
	return t.folder.Add(&pb.SignExample{Gloss: clip.Gloss, Language: t.language, Clip: filepath.Base(clip.Path), Poses: poses})
}
