package scene

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"

	"signwire/translator/scene/internal/ocr"
)

const (
	// One backdrop's reading stops after lines of this total length, each measured in its own height: about
	// half a second of a core. The rest are read with the next backdrops, the tallest first.
	readingBudget = 110
	maxLines      = 40
	// Below this the recogniser is guessing, or reading something that is not text.
	minConfidence = 0.8
	// How far around a change the detector looks, in cells.
	searchMargin = 3
	// A wide line that is new in this many backdrops running is a crawl, and is read only once in as many.
	crawlPeriod = 3
	crawlWidth  = 0.6
)

// A page is the text on screen. It looks again only where the picture has changed.
type page struct {
	last  *picture
	lines []line
}

type line struct {
	box ocr.Box
	// The cells under the box.
	cells []int
	// How many backdrops running have had a new line in this place, before this one.
	churn int
	read  bool
	// Empty unless it was read with confidence.
	text       string
	confidence float32
}

func (p *page) update(ctx context.Context, models *Models, now *picture) error {
	if p.last != nil && p.last.grey.Rect != now.grey.Rect {
		*p = page{}
	}
	changed := p.changes(now)
	p.last = now
	var gone []line
	p.lines = slices.DeleteFunc(p.lines, func(l line) bool {
		if l.touches(changed) || !slices.ContainsFunc(l.cells, func(i int) bool { return !now.cells[i].hidden }) {
			gone = append(gone, l)
			return true
		}
		return false
	})
	for i := range p.lines {
		p.lines[i].churn = 0
	}
	for _, l := range gone {
		for _, i := range l.cells {
			changed[i] = true
		}
	}
	striped := now.stripedCells()
	for i, c := range now.cells {
		changed[i] = changed[i] && !c.hidden && c.contrast > textContrast && striped[i]
	}
	err := p.find(ctx, models, changed, gone)
	if err == nil {
		err = p.read(ctx, models)
	}
	if err != nil {
		*p = page{}
	}
	return err
}

// changes marks the cells in view that are not as they were.
func (p *page) changes(now *picture) []bool {
	changed := make([]bool, len(now.cells))
	for i, at := range now.cellsIn(now.grid) {
		changed[i] = !now.cells[i].hidden && (p.last == nil || p.last.cells[i].hidden || now.differs(p.last, at))
	}
	return changed
}

func (l line) touches(marked []bool) bool {
	return slices.ContainsFunc(l.cells, func(i int) bool { return marked[i] })
}

func (l line) overlaps(other line) bool {
	return l.box.Holds(other.box.X, other.box.Y) || other.box.Holds(l.box.X, l.box.Y)
}

// find adds the lines that lie on changed cells, in place of any that they overlap.
func (p *page) find(ctx context.Context, models *Models, changed []bool, gone []line) error {
	for _, area := range p.searchAreas(changed) {
		detector, err := models.detector.get()
		if err != nil {
			return err
		}
		boxes, err := detector.Find(ctx, p.last.grey, toPixels(area))
		if err != nil {
			return err
		}
		for _, box := range boxes {
			if found := (line{box: box, cells: p.last.cellsUnder(box)}); found.touches(changed) {
				if at := slices.IndexFunc(gone, found.overlaps); at >= 0 {
					found.churn = gone[at].churn + 1
				}
				p.lines = append(slices.DeleteFunc(p.lines, found.overlaps), found)
			}
		}
	}
	slices.SortStableFunc(p.lines, func(a, b line) int { return cmp.Compare(b.box.Height, a.box.Height) })
	p.lines = p.lines[:min(len(p.lines), maxLines)]
	return nil
}

// searchAreas covers the changed cells with bands, each wide enough for the whole of any line that it meets.
func (p *page) searchAreas(changed []bool) []image.Rectangle {
	var areas []image.Rectangle
	for i, at := range p.last.cellsIn(p.last.grid) {
		if !changed[i] {
			continue
		}
		around := image.Rect(0, 0, 1, 1).Add(at).Inset(-searchMargin).Intersect(p.last.grid)
		if last := len(areas) - 1; last >= 0 && around.Min.Y <= areas[last].Max.Y {
			areas[last] = areas[last].Union(around)
		} else {
			areas = append(areas, around)
		}
	}
	for i, area := range areas {
		for _, l := range p.lines {
			if under := toCells(l.box.Bounds()); under.Overlaps(area) {
				areas[i] = areas[i].Union(under).Intersect(p.last.grid)
			}
		}
	}
	return areas
}

func (p *page) read(ctx context.Context, models *Models) error {
	budget := float64(readingBudget)
	for i := range p.lines {
		l := &p.lines[i]
		crawls := l.churn > crawlPeriod && l.box.Width > crawlWidth*float64(p.last.grey.Rect.Dx())
		if l.read || budget <= 0 || crawls && l.churn%crawlPeriod != 0 {
			continue
		}
		recogniser, err := models.recogniser.get()
		if err != nil {
			return err
		}
		text, confidence, err := recogniser.Read(ctx, p.last.grey, l.box)
		if err != nil {
			return err
		}
		l.read, budget = true, budget-l.box.Length()
		if confidence >= minConfidence {
			l.text, l.confidence = p.wholeWords(text, l.box), confidence
		}
	}
	return nil
}

// wholeWords drops a line's first or last word where the picture's edge or the signer's mask may have cut it.
func (p *page) wholeWords(text string, box ocr.Box) string {
	cut := func(along float64) bool {
		x, y := box.At(along, 0)
		at := image.Pt(int(x), int(y))
		if !at.In(toPixels(p.last.grid).Inset(1)) {
			return true
		}
		return p.last.cells[at.Y/cellSide*p.last.grid.Dx()+at.X/cellSide].hidden
	}
	words := strings.Fields(text)
	reach := box.Width/2 - box.Height*(1-letterShare)/4
	if len(words) > 0 && cut(-reach) {
		words = words[1:]
	}
	if len(words) > 0 && cut(reach) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}
