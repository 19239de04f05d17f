package learn

import (
	"errors"
	"path/filepath"

	"signwire/fsdetect"
	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
	"signwire/services/packs"
	"signwire/services/score"
	"signwire/translator"
	"signwire/translator/learn"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

// Models read poses for alignment. Closing the runtime frees them.
type Models struct {
	letters *fsdetect.Model
	encoder *sign.Encoder
	lexicon *spelled.Lexicon
	english *score.English
}

// LoadModels loads those of a pack.
func LoadModels(runtime *inference.Runtime, pack packs.Pack) (*Models, error) {
	var m Models
	var faults [4]error
	m.letters, faults[0] = fsdetect.LoadModel(runtime, pack.Files(packs.Fingerspelling))
	m.encoder, faults[1] = sign.LoadEncoder(runtime, pack.Files(packs.Signs))
	m.lexicon, faults[2] = spelled.LoadLexicon(filepath.Join(runtime.Assets(), "words"))
	m.english, faults[3] = score.LoadEnglish(runtime.Assets())
	return &m, errors.Join(faults[:]...)
}

// English counts words as `signwire score` does.
func (m *Models) English() learn.English {
	return learn.English{ContentWords: m.english.ContentWords, IsOrdinary: m.lexicon.IsOrdinary}
}

// Reader fills a video with what is read in its poses.
type Reader struct {
	video      *learn.Video
	letters    *fsdetect.Reader
	translator *translator.Translator
}

// NewReader returns a reader for one video.
func (m *Models) NewReader(video *learn.Video, options sign.Options) *Reader {
	spotter := recordingSpotter{sign.NewSpotter(m.encoder, options), video}
	return &Reader{video, fsdetect.New(m.letters), translator.New(m.lexicon, translator.Options{Spotter: spotter})}
}

// Read takes the video's next poses.
func (r *Reader) Read(poses []*pb.Pose) error {
	for _, p := range poses {
		r.video.AddPose(p)
		if err := errors.Join(r.keep(r.translator.Pose(p)), r.spell(r.letters.Read(p))); err != nil {
			return err
		}
	}
	return nil
}

// Flush ends the video.
func (r *Reader) Flush() error {
	return errors.Join(r.spell(r.letters.Flush()), r.keep(r.translator.Flush()))
}

func (r *Reader) spell(reading *pb.Reading, err error) error {
	if err != nil {
		return err
	}
	return r.keep(r.translator.Reading(reading))
}

func (r *Reader) keep(result translator.Result) error {
	r.video.AddWords(result.Words)
	return result.Err
}

// recordingSpotter gives a video the features that pass from a spotter to its translator.
type recordingSpotter struct {
	*sign.Spotter
	video *learn.Video
}

func (s recordingSpotter) Read(p *pb.Pose) (sign.Spotted, error) { return s.keep(s.Spotter.Read(p)) }

func (s recordingSpotter) Flush() (sign.Spotted, error) { return s.keep(s.Spotter.Flush()) }

func (s recordingSpotter) keep(spotted sign.Spotted, err error) (sign.Spotted, error) {
	s.video.AddFeatures(spotted.Features)
	return spotted, err
}
