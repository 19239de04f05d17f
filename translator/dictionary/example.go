package dictionary

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	// LongestClip is the longest video that can be one example.
	LongestClip = 20 * time.Second

	// Margin is how much an example keeps on each side of a sign that is cut from longer signing. No encoder looks further.
	Margin = time.Second

	format    = 1
	extension = ".sign"
	// largestExample is four times the poses of the longest clip.
	largestExample = 4 << 20
)

// Cut makes an example of the sign between two times, from poses in order of time. The caller names it.
func Cut(poses []*pb.Pose, start, end time.Duration) *pb.SignExample {
	example := &pb.SignExample{Start: durationpb.New(start), End: durationpb.New(end)}
	for _, p := range poses {
		if at := timeOf(p); start-Margin <= at && at <= end+Margin && p.GetSigner() != nil {
			example.Poses = append(example.Poses, p)
		}
	}
	return example
}

// encode returns an example's file and a name for it. The same poses of the same sign always get the same name.
func encode(example *pb.SignExample) (name string, file []byte, err error) {
	stored := &pb.SignExample{
		Format: format, Gloss: example.GetGloss(), Language: example.GetLanguage(), Poses: example.GetPoses(),
		Start: example.GetStart(), End: example.GetEnd(),
	}
	if err := check(stored); err != nil {
		return "", nil, err
	}
	identity, err := proto.Marshal(stored)
	if err != nil {
		return "", nil, err
	}
	stored.Clip = strings.ToValidUTF8(example.GetClip(), "?")
	stored.Batch = strings.ToValidUTF8(example.GetBatch(), "?")
	message, err := proto.Marshal(stored)
	if err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(message)
	err = errors.Join(err, writer.Close())
	sum := sha256.Sum256(identity)
	return fmt.Sprintf("%s-%x%s", strings.Map(portable, stored.GetGloss()), sum[:8], extension), packed.Bytes(), err
}

// portable keeps a file's name to what every file system and archive takes.
func portable(r rune) rune {
	if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

func decode(path string) (*pb.SignExample, error) {
	// Opening a pipe would block a channel.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("it is not a dictionary file: %w", err)
	}
	message, err := io.ReadAll(io.LimitReader(unpacked, largestExample+1))
	if len(message) > largestExample {
		return nil, fmt.Errorf("it holds more than %d MiB", largestExample>>20)
	}
	var example pb.SignExample
	if err == nil {
		err = proto.Unmarshal(message, &example)
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return &example, check(&example)
}

func check(example *pb.SignExample) error {
	if example.GetFormat() != format {
		return fmt.Errorf("it has format %d, and this release reads format %d", example.GetFormat(), format)
	}
	if gloss, err := ParseGloss(example.GetGloss()); err != nil || gloss != example.GetGloss() {
		return fmt.Errorf("%q is not a gloss", example.GetGloss())
	}
	if language := example.GetLanguage(); language == "" || strings.Map(portable, language) != language {
		return fmt.Errorf("%q is not a language", language)
	}
	poses := example.GetPoses()
	if len(poses) == 0 {
		return errors.New("it holds no poses")
	}
	if length := timeOf(poses[len(poses)-1]) - timeOf(poses[0]); length < 0 || length > LongestClip+2*Margin {
		return fmt.Errorf("its poses are out of order, or last longer than %v", LongestClip)
	}
	return nil
}

func timeOf(p *pb.Pose) time.Duration { return p.GetHeader().GetMediaTime().AsDuration() }
