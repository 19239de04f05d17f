package spelled

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// An entry is one thing that can be meant.
type entry struct {
	key, text string
	// Minus the log of how likely it is to be spelled.
	cost  float32
	kinds kinds
}

// A trie finds the entries that fit a reading without trying them all. It does not change once built.
type trie struct {
	entries []entry // by key
	nodes   []node  // the root first; a node's children lie side by side
}

type node struct {
	children int32
	entry    int32   // -1 where no key ends
	cheapest float32 // among the entries at and below this node
	char     byte
	count    uint8
}

// newTrie takes over entries. Of those with one key it keeps the likeliest.
func newTrie(entries []entry) *trie {
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.key == "" || len(e.key) > longestKey })
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(strings.Compare(a.key, b.key), cmp.Compare(a.cost, b.cost))
	})
	t := &trie{entries: slices.CompactFunc(entries, func(a, b entry) bool { return a.key == b.key })}
	t.nodes = make([]node, 1, countNodes(t.entries))
	t.build(0, 0, 0, len(t.entries))
	return t
}

func countNodes(sorted []entry) int {
	count, previous := 1, ""
	for _, e := range sorted {
		count += len(e.key) - sharedPrefix(e.key, previous)
		previous = e.key
	}
	return count
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// build fills a node from the entries that share its depth characters.
func (t *trie) build(at, depth, from, to int) {
	built := node{char: t.nodes[at].char, entry: -1, cheapest: math.MaxFloat32, children: int32(len(t.nodes))}
	if from < to && len(t.entries[from].key) == depth {
		built.entry, built.cheapest = int32(from), t.entries[from].cost
		from++
	}
	var starts [symbolCount + 1]int
	for i := from; i < to; i++ {
		if char := t.entries[i].key[depth]; i == from || char != t.entries[i-1].key[depth] {
			t.nodes = append(t.nodes, node{char: char})
			starts[built.count] = i
			built.count++
		}
	}
	starts[built.count] = to
	for i := range int(built.count) {
		child := int(built.children) + i
		t.build(child, depth+1, starts[i], starts[i+1])
		built.cheapest = min(built.cheapest, t.nodes[child].cheapest)
	}
	t.nodes[at] = built
}

func (t *trie) position(key string) (at int, found bool) {
	return slices.BinarySearchFunc(t.entries, key, func(e entry, key string) int { return strings.Compare(e.key, key) })
}

func (t *trie) find(key string) (entry, bool) {
	if at, found := t.position(key); found {
		return t.entries[at], true
	}
	return entry{}, false
}

// startingWith gives the entries whose keys have a prefix.
func (t *trie) startingWith(prefix string) []entry {
	from, _ := t.position(prefix)
	to, _ := t.position(prefix + "\xff")
	return t.entries[from:to]
}

const (
	// An entry that costs this much more than the best one holds under 2% of the probability.
	beam = 4
	// About one unseen error.
	nearMisfit = 6
)

// search gives the keys whose own cost and misfit together come within the beam of the best, or of bound.
func (t *trie) search(read *evidence, bound float32) []string {
	// A quick look nearby usually lowers the bound, which makes the full search several times shorter.
	_, bound = t.searchWithin(read, bound, nearMisfit)
	keys, _ := t.searchWithin(read, bound, read.worstMisfit)
	return keys
}

func (t *trie) searchWithin(read *evidence, bound, worstMisfit float32) (keys []string, lowered float32) {
	var path [longestKey]byte
	table := read.newTable()
	var visit func(parent node, depth int)
	visit = func(parent node, depth int) {
		for _, child := range t.nodes[parent.children:][:parent.count] {
			if child.cheapest > bound+beam {
				continue
			}
			path[depth] = child.char
			least, whole := read.extend(table, path[:depth+1])
			if least > worstMisfit || least+child.cheapest > bound+beam {
				continue
			}
			if child.entry >= 0 {
				if e := t.entries[child.entry]; whole <= worstMisfit && whole+e.cost <= bound+beam {
					keys = append(keys, e.key)
					bound = min(bound, whole+e.cost)
				}
			}
			visit(child, depth+1)
		}
	}
	visit(t.nodes[0], 0)
	return keys, bound
}
