package offline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/fsdetect"
	pb "signwire/proto/signwire/v1"
	"signwire/services/overlay"
	"signwire/translator"
	"signwire/translator/scene"
)

// stages takes one file's poses and backdrops to its objects and cues.
type stages struct {
	reader     *fsdetect.WholeReader
	watcher    *scene.Watcher // nil without scene words
	describer  *scene.Models
	translator *translator.Translator
	writer     *translator.Writer // nil if no cues are wanted
	gate       *captioner.Gate
	policy     captioner.Policy
	// The media time of the last pose.
	now       time.Duration
	signers   subtitle.SignerSampler
	scenes    subtitle.SceneSampler
	recording *overlay.Recording // nil unless an overlay was asked for
	replayed  *Replayed          // nil unless the poses come from a table
	emit      func(item)
	// The faults of models that the captions can do without.
	degraded []error
}

func newStages(loaded Models, options Options, path string, emit func(item)) *stages {
	s := &stages{
		reader:     fsdetect.NewWhole(loaded.fingerspelling),
		translator: loaded.translation.NewTranslator(),
		writer:     loaded.translation.NewWriter(),
		// A file has no operator, whose text the test for swear words is for.
		gate:    captioner.NewGate(func(string) bool { return false }),
		policy:  captioner.Policy{Threshold: options.Threshold},
		signers: subtitle.SignerSampler{Origin: subtitle.Origin{File: path}},
		scenes:  subtitle.SceneSampler{Origin: subtitle.Origin{File: path}},
		emit:    emit,
	}
	s.degrade(loaded.translation.NoSigns)
	if options.Scene {
		s.watcher, s.describer = scene.NewWatcher(loaded.scene), loaded.scene
		_, noDescriptions := loaded.scene.Missing()
		s.degrade(noDescriptions)
	}
	if options.Overlay != "" {
		s.recording = overlay.NewRecording()
		s.recording.VideoStream = options.VideoStream
	}
	return s
}

// flush ends a file. One that is cut short ends in a gap, as a feed that stops does.
func (s *stages) flush(ctx context.Context, cutShort bool) error {
	finish := s.reader.Flush
	if cutShort {
		finish = s.reader.Withdraw
		s.translator.Gap()
	}
	reading, err := finish()
	if err != nil {
		return err
	}
	s.takeReading(ctx, reading)
	s.take(ctx, s.translator.Flush())
	s.emitCues(s.gate.Flush())
	return nil
}

func (s *stages) takeScene(seen *pb.Scene) {
	if seen == nil {
		return
	}
	if object, due := s.scenes.Sample(s.translator.Scene(seen)); due {
		s.emit(item{object: object})
	}
}

// A speltPose is a pose with what fsdetect made of it.
type speltPose struct {
	pose     *pb.Pose
	reading  *pb.Reading
	afterGap bool
}

// spell is the only user of the reader until the file's last pose has been read.
func (s *stages) spell(poses []*pb.Pose) ([]speltPose, error) {
	spelt := make([]speltPose, len(poses))
	for i, pose := range poses {
		reading, afterGap, err := s.reader.Read(pose)
		if err != nil {
			return nil, err
		}
		spelt[i] = speltPose{pose, reading, afterGap}
	}
	return spelt, nil
}

func (s *stages) takePoses(ctx context.Context, poses []speltPose) {
	for _, next := range poses {
		pose := next.pose
		if signer, due := s.signers.Sample(pose); due {
			s.emit(item{object: signer})
		}
		if s.recording != nil {
			s.recording.AddPose(pose)
		}
		s.now = max(s.now, pose.GetHeader().GetMediaTime().AsDuration())
		s.gate.Pose(pose)
		s.take(ctx, s.translator.Pose(pose))
		if next.afterGap {
			s.translator.Gap()
		}
		s.takeReading(ctx, next.reading)
	}
}

func (s *stages) takeReading(ctx context.Context, reading *pb.Reading) {
	if s.recording != nil {
		s.recording.AddReading(reading)
	}
	s.take(ctx, s.translator.Reading(reading))
}

func (s *stages) take(ctx context.Context, result translator.Result) {
	s.degrade(result.Err)
	if s.replayed != nil {
		s.replayed.Words = append(s.replayed.Words, result.Words...)
	}
	for _, word := range result.Words {
		s.emit(item{object: s.signers.Origin.Word(word)})
	}
	if s.writer == nil {
		return
	}
	for _, draft := range result.Drafts {
		sentence, err := s.writer.Write(ctx, draft)
		s.degrade(err)
		if err := captioner.CheckSentence(sentence); err != nil {
			s.degrade(fmt.Errorf("a sentence was left out: %w", err))
			continue
		}
		s.gate.Sentence(sentence)
	}
	passed := s.gate.Advance(s.policy, captioner.Clock{Live: s.now, Air: s.now})
	final := passed.Omissions
	for _, cue := range passed.Cues {
		if cue.GetFinal() && cue.GetText() != "" {
			final = append(final, cue.Cue)
		}
	}
	s.emitCues(final)
}

func (s *stages) emitCues(cues []*pb.Cue) {
	slices.SortStableFunc(cues, func(a, b *pb.Cue) int { return cmp.Compare(a.GetStart().AsDuration(), b.GetStart().AsDuration()) })
	for _, cue := range cues {
		s.emit(item{cue: new(subtitle.CueOf(cue))})
	}
}

// degrade notes a fault once, unless it is nil.
func (s *stages) degrade(cause error) {
	if cause != nil && !slices.ContainsFunc(s.degraded, func(known error) bool { return known.Error() == cause.Error() }) {
		s.degraded = append(s.degraded, cause)
	}
}
