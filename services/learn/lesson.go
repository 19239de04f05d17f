package learn

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/dictionary"
	"signwire/translator/learn"
)

// A gloss gains at most examplesARun from one run and has at most examplesInAll, so that a station which learns every
// day does not fill its dictionary with the commonest signs.
const (
	examplesARun  = 6
	examplesInAll = 18
)

// Example is one sign that was learnt.
type Example struct {
	learn.Sign
	// Path is that of its video.
	Path string

	stored *pb.SignExample
}

// Name is a name that was seen spelled, with the first place.
type Name struct {
	learn.SpelledName
	Path string
}

// A Lesson is what a run adds to a dictionary.
type Lesson struct {
	Examples []Example
	Names    []Name
}

// IsEmpty reports whether it adds nothing.
func (l Lesson) IsEmpty() bool { return len(l.Examples)+len(l.Names) == 0 }

// texts lists the glosses and the names, each once.
func (l Lesson) texts() (texts []string) {
	for _, each := range l.Examples {
		texts = append(texts, each.Gloss)
	}
	for _, each := range l.Names {
		texts = append(texts, each.Text)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// without leaves out some glosses and names.
func (l Lesson) without(texts []string) Lesson {
	return Lesson{
		Examples: slices.DeleteFunc(slices.Clone(l.Examples), func(e Example) bool { return slices.Contains(texts, e.Gloss) }),
		Names:    slices.DeleteFunc(slices.Clone(l.Names), func(n Name) bool { return slices.Contains(texts, n.Text) }),
	}
}

// teach makes a lesson all that a folder has of a batch.
func (l Lesson) teach(folder *dictionary.Folder, batch string) error {
	if _, _, err := folder.Undo(batch); err != nil {
		return err
	}
	for _, each := range l.Examples {
		if _, err := folder.Add(each.stored); err != nil {
			return fmt.Errorf("add %q: %w", each.Gloss, err)
		}
	}
	var names []string
	for _, each := range l.Names {
		names = append(names, each.Text)
	}
	return folder.SetNames(batch, names)
}

// chooseExamples takes the surest signs of each gloss, but none from a place that the dictionary already has.
func chooseExamples(programmes []*programme, listed []dictionary.Listed) (chosen []Example) {
	var found []Example
	for _, p := range programmes {
		for _, each := range p.aligned.Signs {
			found = append(found, Example{Sign: each, Path: p.Path})
		}
	}
	slices.SortStableFunc(found, func(a, b Example) int {
		return cmp.Or(cmp.Compare(a.Gloss, b.Gloss), cmp.Compare(b.Evidence, a.Evidence), cmp.Compare(b.Likeness, a.Likeness))
	})
	had, added := map[string]int{}, map[string]int{}
	for _, each := range listed {
		had[each.Gloss]++
	}
	for _, each := range found {
		gloss, unfit := dictionary.ParseGloss(each.Gloss)
		if unfit != nil || added[gloss] >= min(examplesARun, examplesInAll-had[gloss]) || slices.ContainsFunc(listed, each.isAt) {
			continue
		}
		each.Gloss = gloss
		added[gloss]++
		chosen = append(chosen, each)
	}
	slices.SortStableFunc(chosen, func(a, b Example) int {
		return cmp.Or(cmp.Compare(a.Gloss, b.Gloss), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Start, b.Start))
	})
	return chosen
}

func (e Example) isAt(listed dictionary.Listed) bool {
	return listed.Clip == filepath.Base(e.Path) && listed.Start < e.End && e.Start < listed.End
}

// cutExamples gives one video's examples their poses.
func (r *run) cutExamples(ctx context.Context, path string, examples []Example) error {
	var spans []learn.Span
	for _, each := range examples {
		if each.Path == path {
			spans = append(spans, learn.Span{Start: each.Start - dictionary.Margin, End: each.End + dictionary.Margin})
		}
	}
	if len(spans) == 0 {
		return nil
	}
	poses, err := r.Poses.within(ctx, path, spans)
	for i, each := range examples {
		if each.Path == path {
			stored := dictionary.Cut(poses, each.Start, each.End)
			stored.Gloss, stored.Language, stored.Clip, stored.Batch = each.Gloss, r.Language, filepath.Base(path), r.batch
			examples[i].stored = stored
		}
	}
	return err
}

// chooseNames leaves out the names that the channel has, and those that a glossary would let past the swear filter.
func (r *run) chooseNames() (chosen []Name) {
	known := map[string]bool{}
	for _, names := range r.trial.folder.SpelledNames() {
		for _, name := range names {
			known[name] = true
		}
	}
	for _, p := range r.programmes {
		for _, each := range p.aligned.Names {
			if !known[each.Text] && !r.Settings.Glossary.Has(each.Text) && !r.models.lexicon.Swears(each.Text) {
				known[each.Text] = true
				chosen = append(chosen, Name{each, p.Path})
			}
		}
	}
	return chosen
}
