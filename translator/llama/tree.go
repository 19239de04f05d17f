package llama

import "context"

// Tree scores texts that all continue one beginning. Tokens that texts share are computed once, and kept for
// later calls. It is not safe for concurrent use, and must not be used after an error.
type Tree struct {
	cache *Cache
	root  *node
	// What follows the cache's text and leads to the root, until the first pass has fed it.
	lead []Input
}

// A node is the model's state after a text.
type node struct {
	end      End
	children map[int]*node
}

// NewTree starts after an end that a cache gave, and then after any lead. It leaves that cache as it is.
func NewTree(cache *Cache, after End, lead ...Input) *Tree {
	return &Tree{cache: cache.Clone(), root: &node{end: after, children: map[int]*node{}}, lead: lead}
}

// Score gives the natural logarithm of the chance of each token of each text. It takes one pass at most.
func (t *Tree) Score(ctx context.Context, texts ...[]int) ([][]float32, error) {
	stems := make([][]int, len(texts))
	for i, text := range texts {
		stems[i] = text[:max(0, len(text)-1)]
	}
	if err := t.grow(ctx, stems); err != nil {
		return nil, err
	}
	scores := make([][]float32, len(texts))
	for i, text := range texts {
		at := t.root
		for _, token := range text {
			scores[i] = append(scores[i], at.end.Next[token])
			at = at.children[token]
		}
	}
	return scores, nil
}

// Next gives the natural logarithm of each token's chance of following a text.
func (t *Tree) Next(ctx context.Context, text []int) ([]float32, error) {
	if err := t.grow(ctx, [][]int{text}); err != nil {
		return nil, err
	}
	at := t.root
	for _, token := range text {
		at = at.children[token]
	}
	return at.end.Next, nil
}

// grow feeds the tokens that the tree lacks.
func (t *Tree) grow(ctx context.Context, texts [][]int) error {
	var runs []Run
	var added []*node
	last := Place(len(t.cache.before) - 1)
	add := func(n *node, after Place, inputs []Input) {
		last += Place(len(inputs))
		n.end.Place = last
		runs = append(runs, Run{After: after, Inputs: inputs})
		added = append(added, n)
	}
	if len(t.lead) > 0 {
		add(t.root, t.root.end.Place, t.lead)
		t.lead = nil
	}
	for _, text := range texts {
		at := t.root
		for _, token := range text {
			if at.children[token] == nil {
				at.children[token] = &node{children: map[int]*node{}}
				add(at.children[token], at.end.Place, Tokens(token))
			}
			at = at.children[token]
		}
	}
	if len(runs) == 0 {
		return ctx.Err()
	}
	ends, err := t.cache.Feed(ctx, runs...)
	for i, end := range ends {
		added[i].end = end
	}
	return err
}
