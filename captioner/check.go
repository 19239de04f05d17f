package captioner

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// Each is several times what the longest sentence needs. Together they bound a gate's saved state.
const (
	longestID       = 64
	maxWords        = 256
	longestSentence = 4 << 10
	largestSentence = 128 << 10
	largestHeader   = 16 << 10
)

// CheckSentence says why a sentence must not go into a gate. Without its media time it would pass for a clock that
// has started again, and with signing in the future it would keep all later sentences off the screen.
func CheckSentence(sentence *pb.Sentence) error {
	made, words, length := sentence.GetHeader().GetMediaTime(), sentence.GetWords(), 0
	for _, word := range words {
		length += len(word.GetText())
	}
	switch id := sentence.GetId(); {
	case id == "" || len(id) > longestID:
		return fmt.Errorf("its id must have from 1 to %d bytes", longestID)
	case made == nil:
		return errors.New("it has no media time")
	case len(words) > maxWords || length > longestSentence:
		return fmt.Errorf("it has over %d words or %d bytes of text", maxWords, longestSentence)
	case proto.Size(sentence) > largestSentence || proto.Size(sentence.GetHeader()) > largestHeader:
		return fmt.Errorf("it is larger than %d KiB, or its header than %d KiB", largestSentence>>10, largestHeader>>10)
	case len(words) > 0 && sentence.GetEnd() == nil:
		return errors.New("it has no end")
	}
	spans := append(spansOf(sentence), span{sentence.GetStart().AsDuration(), sentence.GetEnd().AsDuration()})
	if slices.ContainsFunc(spans, func(s span) bool { return max(s.from, s.to)-longestDelay > made.AsDuration() }) {
		return errors.New("it was made before it was signed")
	}
	return nil
}
