package llama

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"signwire/internal/inference"
)

// Place is where an input lies in a cache.
type Place int

// Start is the place before the first input.
const Start Place = -1

// hidden is added to the attention score of a place that an input must not see.
const hidden = -1e30

// Input is a token, or an embedding in place of one.
type Input struct {
	token  int
	vector []float32
}

// Tokens makes an input of each token.
func Tokens(tokens ...int) []Input {
	inputs := make([]Input, len(tokens))
	for i, token := range tokens {
		inputs[i].token = token
	}
	return inputs
}

// Vectors makes an input of each embedding in rows, which holds them end to end.
func (m *Model) Vectors(rows []float32) []Input {
	var inputs []Input
	for vector := range slices.Chunk(rows, m.shape.Width) {
		inputs = append(inputs, Input{token: -1, vector: vector})
	}
	return inputs
}

// Run is inputs that continue the text which ends at a place. Each input takes the cache's next place,
// so a run can follow an earlier one of the same pass.
type Run struct {
	After  Place
	Inputs []Input
}

// End is the model's state after a run.
type End struct {
	// That of the run's last input.
	Place Place
	// The natural logarithm of each token's chance of coming next.
	Next []float32
}

// Cache holds the keys and values of all that was fed to it. Each input sees only those that lead to it,
// so texts that begin alike share their beginning. It is not safe for concurrent use, but for Clone.
type Cache struct {
	model   *Model
	adapter *Adapter
	// For each place, the one before it and its position in its text.
	before    []Place
	positions []float32
	// The keys, then the values, of each layer in turn.
	rows [][]float32
}

// NewCache returns an empty cache. The adapter may be nil.
func (m *Model) NewCache(adapter *Adapter) *Cache {
	if adapter == nil {
		adapter = m.noAdapter()
	}
	return &Cache{model: m, adapter: adapter, rows: make([][]float32, 2*m.shape.Layers)}
}

// Clone returns a cache that begins with the same places, and grows apart from this one.
func (c *Cache) Clone() *Cache {
	clone := *c
	clone.before, clone.positions, clone.rows = slices.Clip(c.before), slices.Clip(c.positions), slices.Clone(c.rows)
	for i, rows := range clone.rows {
		clone.rows[i] = slices.Clip(rows)
	}
	return &clone
}

// Feed computes all the runs in one pass, which costs much less than a pass for each. After an error,
// such as ctx's, the cache is as it was.
func (c *Cache) Feed(ctx context.Context, runs ...Run) ([]End, error) {
	next, err := c.plan(runs)
	if err != nil {
		return nil, fmt.Errorf("language model: %w", err)
	}
	shape, past, count := c.model.shape, len(c.before), len(next.tokens)
	inputs := []inference.Tensor{
		inference.Ints(next.tokens, count),
		inference.Floats(next.vectors, count, shape.Width),
		inference.Floats(next.positions[past:], count, 1, 1),
		inference.Floats(next.mask(), count, past+count),
		inference.Ints(next.scored, len(next.scored)),
	}
	for layer := range shape.Layers {
		inputs = append(inputs, c.adapter.down[layer], c.adapter.up[layer],
			inference.Floats(c.rows[2*layer], past, shape.KeyHeads, shape.HeadWidth),
			inference.Floats(c.rows[2*layer+1], past, shape.KeyHeads, shape.HeadWidth))
	}
	outputs, err := c.model.graph.Run(ctx, inputs...)
	if err != nil {
		return nil, err
	}
	c.before, c.positions = next.before, next.positions
	for i, rows := range outputs[1:] {
		c.rows[i] = append(c.rows[i], rows.Data...)
	}
	return ends(runs, Place(past-1), outputs[0]), nil
}

// pass is the graph's view of some runs. Its places include the cache's.
type pass struct {
	before             []Place
	positions, vectors []float32
	tokens, scored     []int64
}

func (c *Cache) plan(runs []Run) (*pass, error) {
	p := &pass{before: c.before, positions: c.positions}
	width := c.model.shape.Width
	for _, run := range runs {
		if len(run.Inputs) == 0 || run.After < Start || int(run.After) >= len(p.before) {
			return nil, errors.New("a run is empty, or follows a place that is not in the cache")
		}
		last := run.After
		for _, input := range run.Inputs {
			if input.vector != nil && len(input.vector) != width {
				return nil, fmt.Errorf("an embedding does not have %d values", width)
			}
			var position float32
			if last != Start {
				position = p.positions[last] + 1
			}
			p.tokens = append(p.tokens, int64(input.token))
			p.vectors = append(append(p.vectors, input.vector...), make([]float32, width-len(input.vector))...)
			p.before, p.positions = append(p.before, last), append(p.positions, position)
			last = Place(len(p.before) - 1)
		}
		p.scored = append(p.scored, int64(len(p.tokens)-1))
	}
	return p, nil
}

// mask lets each new input see itself and what leads to it.
func (p *pass) mask() []float32 {
	all, count := len(p.before), len(p.tokens)
	mask := slices.Repeat([]float32{hidden}, count*all)
	for row := range count {
		for seen := Place(all - count + row); seen != Start; seen = p.before[seen] {
			mask[row*all+int(seen)] = 0
		}
	}
	return mask
}

// ends shares out the scored rows among the runs that were placed after last.
func ends(runs []Run, last Place, scores inference.Tensor) []End {
	rows := slices.Collect(slices.Chunk(scores.Data, int(scores.Shape[1])))
	found := make([]End, len(runs))
	for i, run := range runs {
		last += Place(len(run.Inputs))
		found[i] = End{Place: last, Next: rows[i]}
	}
	return found
}
