package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signwire/internal/confidence"
	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
	"signwire/services/offline"
	"signwire/services/translator/translation"
	"signwire/translator/dictionary"
	"signwire/translator/sign"
)

// rivalChance is what another reading of a taught clip needs to be worth naming.
const rivalChance = 0.1

// check reads each clip that was taught as a channel would, with the whole dictionary, and says what came of it.
func (t *teacher) check(ctx context.Context, console *console, runtime *inference.Runtime) error {
	pack, err := console.settings.Packs.Find(console.settings.Main.Pack)
	if err != nil {
		return err
	}
	readers, err := offline.LoadReaders(runtime, pack, translation.Settings{Dictionary: t.folder}, console.log)
	if err != nil {
		return err
	}
	known := sign.NewTaught(t.encoder, t.folder)
	known.Refresh(ctx)
	for _, each := range t.taught {
		example, ok := t.folder.Read(each.name)
		if !ok {
			continue
		}
		replayed, err := offline.Replay(ctx, readers, offline.Passage{Poses: example.GetPoses()}, false)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(console.stdout, "%q in %q %s\n", example.GetGloss(), each.path, verdict(example, replayed.Words, known.Lookalikes(each.name)))
	}
	return nil
}

// verdict says whether an example's gloss is among the words that were read from it, and what it is confused with.
func verdict(example *pb.SignExample, read []*pb.Word, lookalikes []string) string {
	var chance float32
	rivals := lookalikes
	for _, word := range read {
		start, end := word.GetSign().GetStart(), word.GetSign().GetEnd()
		candidates := word.GetSign().GetCandidates()
		if spelling := word.GetSpelling(); spelling != nil {
			start, end = spelling.GetStart(), spelling.GetEnd()
			candidates = []*pb.SignCandidate{{Gloss: word.GetText(), Score: word.GetConfidence()}}
		}
		if example.GetEnd() != nil && (end.AsDuration() <= example.GetStart().AsDuration() || start.AsDuration() >= example.GetEnd().AsDuration()) {
			continue
		}
		for _, candidate := range candidates {
			if strings.EqualFold(dictionary.Key(candidate.GetGloss()), dictionary.Key(example.GetGloss())) {
				chance = max(chance, candidate.GetScore())
			} else if candidate.GetScore() >= rivalChance && candidate.GetGloss() != "" && !slices.Contains(rivals, candidate.GetGloss()) {
				rivals = append(rivals, candidate.GetGloss())
			}
		}
	}
	said := fmt.Sprintf("is now read, with confidence %.2f", chance)
	if chance < confidence.Showable {
		said = fmt.Sprintf("is NOT read: its confidence is %.2f", chance)
	}
	if len(rivals) == 0 {
		return said + ", and is confused with nothing"
	}
	return said + ", and can be confused with " + strings.Join(rivals, ", ")
}
