package bulletin

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
)

// templates is written by train/signwire_train/bulletin. Its opening lines give the format and the credit.
//
//go:embed signs.txt
var templates string

const (
	valuesPerHand = 2 + 3 + 5*3*2
	// The templates hold no depth. The dominant hand works in front of the other.
	dominantDepth = 2.5
	baseDepth     = 1.7
)

// signs gives each gloss that the figure can sign a pose for every frame.
func signs() (map[string]stroke, error) {
	known := map[string]stroke{}
	for line := range strings.Lines(templates) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		gloss, numbers, _ := strings.Cut(line, " ")
		var values []float64
		for field := range strings.FieldsSeq(numbers) {
			value, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return nil, fmt.Errorf("read the template of %q: %w", gloss, err)
			}
			values = append(values, value)
		}
		p := rest()
		switch len(values) {
		case 2 * valuesPerHand:
			p.base = templateHand(values[valuesPerHand:], baseDepth)
			p.base.wrist, p.base.left = p.base.wrist.mirrored(), true
			fallthrough
		case valuesPerHand:
			p.dominant = templateHand(values, dominantDepth)
		default:
			return nil, fmt.Errorf("read the template of %q: a frame has %d values, and a hand takes %d", gloss, len(values), valuesPerHand)
		}
		known[gloss] = append(known[gloss], p)
	}
	return known, nil
}

func templateHand(values []float64, depth float64) hand {
	h := hand{turn: turn{values[2], values[3], values[4]}, tuck: 0.8}
	for bone := range 15 {
		h.shape[bone/3][bone%3] = bearing{values[5+2*bone], values[6+2*bone]}
	}
	var centre vec
	for _, at := range h.joints() {
		centre = centre.add(at.scale(1.0 / jointCount))
	}
	h.wrist = vec{values[0], values[1], depth}.sub(centre)
	return h
}
