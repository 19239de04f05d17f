package offline

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"signwire/captioner"
	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/internal/overlay"
	"signwire/internal/subtitle"
	"signwire/internal/video"
	"signwire/models"
	pb "signwire/proto/signwire/v1"
	"signwire/tracker"
	"signwire/translator"
)

// Models are what all the files of a batch share.
type Models struct {
	Poses          *tracker.Models
	Fingerspelling *fsdetect.Model
	Lexicon        *translator.Lexicon
}

// LoadModels loads the default models. Closing the runtime frees them.
func LoadModels(runtime *inference.Runtime, assets string) (loaded Models, err error) {
	if loaded.Poses, err = tracker.LoadModels(runtime); err != nil {
		return loaded, err
	}
	if loaded.Fingerspelling, err = fsdetect.LoadModel(runtime, models.Fingerspelling()); err != nil {
		return loaded, err
	}
	loaded.Lexicon, err = translator.LoadLexicon(filepath.Join(assets, "words"))
	return loaded, err
}

// stages takes one file's frames to its objects and cues.
type stages struct {
	tracker    *tracker.Tracker
	reader     *fsdetect.Reader
	translator *translator.Translator
	layout     captioner.Layout
	signers    subtitle.SignerSampler
	recording  *overlay.Recording // nil unless an overlay was asked for
	emit       func(item)
}

func newStages(loaded Models, options Options, path string, emit func(item)) *stages {
	s := &stages{
		tracker:    tracker.New(loaded.Poses, tracker.Options{Region: options.Region}),
		reader:     fsdetect.New(loaded.Fingerspelling),
		translator: translator.New(loaded.Lexicon, translator.Options{Glossary: options.Glossary}),
		signers:    subtitle.SignerSampler{Origin: subtitle.Origin{File: path}},
		emit:       emit,
	}
	if options.Overlay != "" {
		s.recording = overlay.NewRecording()
	}
	return s
}

// run captions a file to its end, or as far as it can be read.
func (s *stages) run(ctx context.Context, file *video.File, reached func(time.Duration)) error {
	for ctx.Err() == nil {
		frame, readErr := file.Next()
		if errors.Is(readErr, io.EOF) {
			return s.flush()
		}
		if readErr != nil {
			return errors.Join(readErr, s.flush())
		}
		result, err := s.tracker.Track(frame)
		if err == nil {
			err = s.takePoses(result.Poses)
		}
		if err != nil {
			return err
		}
		reached(frame.Time)
	}
	return ctx.Err()
}

func (s *stages) flush() error {
	if err := s.takePoses(s.tracker.Flush()); err != nil {
		return err
	}
	reading, err := s.reader.Flush()
	if err != nil {
		return err
	}
	s.takeReading(reading)
	s.take(s.translator.Flush())
	return nil
}

func (s *stages) takePoses(poses []*pb.Pose) error {
	for _, pose := range poses {
		if signer, due := s.signers.Sample(pose); due {
			s.emit(item{object: signer})
		}
		if s.recording != nil {
			s.recording.AddPose(pose)
		}
		s.take(s.translator.Pose(pose))
		reading, err := s.reader.Read(pose)
		if err != nil {
			return err
		}
		s.takeReading(reading)
	}
	return nil
}

func (s *stages) takeReading(reading *pb.Reading) {
	if s.recording != nil {
		s.recording.AddReading(reading)
	}
	s.take(s.translator.Reading(reading))
}

func (s *stages) take(result translator.Result) {
	for _, word := range result.Words {
		s.emit(item{object: s.signers.Origin.Spelling(word)})
	}
	for _, sentence := range result.Sentences {
		if !sentence.GetFinal() {
			continue
		}
		for _, cue := range s.layout.Sentence(sentence, sentence.GetHeader().GetMediaTime().AsDuration()) {
			s.emit(item{cue: new(subtitle.CueOf(cue))})
		}
	}
}
