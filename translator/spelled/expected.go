package spelled

import (
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

// See takes the phrases in the picture at a media time.
func (r *Resolver) See(at time.Duration, phrases []string) { r.context.see(at, phrases) }

// Hear takes words that were captioned at a media time.
func (r *Resolver) Hear(at time.Duration, text string) { r.context.said.noteText(at, text) }

// ForgetHeard forgets what was captioned or spelled, and keeps the scene.
func (r *Resolver) ForgetHeard() {
	r.context.said.words = nil
	r.context.spelled.words = nil
}

// ForgetStory forgets the scene too.
func (r *Resolver) ForgetStory() { r.context = newStoryContext() }

// forgetRemoved keeps a term that has left the glossary from living on as context, where each airing would renew it.
func (r *Resolver) forgetRemoved() {
	before, now := r.lastTerms, r.glossary.terms()
	r.lastTerms = now
	if before == nil || before == now || len(before.entries) == 0 {
		return
	}
	meanings := func(terms *trie) map[string]bool {
		keys := map[string]bool{}
		for _, e := range terms.entries {
			keys[keyOf(e.text)] = true
		}
		return keys
	}
	had, has := meanings(before), meanings(now)
	for _, m := range []*memory{&r.context.said, &r.context.spelled} {
		m.words = slices.DeleteFunc(m.words, func(word recollection) bool { return had[word.key] && !has[word.key] })
	}
}

// InGlossary says that the channel's glossary lists a text.
func (r *Resolver) InGlossary(text string) bool {
	_, listed := r.glossary.terms().find(keyOf(text))
	return listed
}

// Recent returns a function that says whether the picture has lately shown a text, and whether it was lately captioned.
// The function is quick, and knows nothing of what comes after this call.
func (r *Resolver) Recent() func(text string) (seen, heard bool) {
	scene, said := r.context.scene.keys(), r.context.said.keys()
	return func(text string) (seen, heard bool) {
		key := keyOf(text)
		return scene[key], said[key]
	}
}

func (m *memory) keys() map[string]bool {
	keys := make(map[string]bool, len(m.words))
	for _, word := range m.words {
		keys[word.key] = true
	}
	return keys
}

// Code gives a spelled word with digits after it, as in COVID19 or A4. It is expected when the glossary or the context
// has it, and then written as they do. Otherwise only capitals make one, since a number can simply follow a word or name.
func (r *Resolver) Code(word *pb.Word, digits string) (text string, expected bool) {
	letters := keyOf(word.GetText())
	key := letters + digits
	if term, found := r.glossary.terms().find(key); found {
		return term.text, true
	}
	for _, m := range r.context.memories() {
		if slices.ContainsFunc(m.words, func(word recollection) bool { return word.key == key }) {
			return key, true
		}
	}
	if len(letters) > 1 && word.GetText() != letters {
		return "", false
	}
	return key, false
}
