package scene

import (
	"image"
	"slices"
	"time"
)

const (
	// Nothing is described in a clip shorter than this, nor sooner after a new story.
	settling = 3 * time.Second
	// The least time between two descriptions within a story.
	describeInterval = 15 * time.Second
	// A shot has changed when this share of the cells in view has, each by more than shotLevel.
	shotShare = 0.15
	shotLevel = 24

	// A cell with more contrast than this holds something other than a studio's wall.
	detailLevel = 20
	// A subject is made of the rows and columns that have this share of the fullest one's detail. It must cover
	// minSubject of the picture: given a scrap of wall, the model invents a person.
	edgeDetail = 0.25
	minSubject = 0.15
	// Bare rows and columns count this many times against it, so that a strip of wall parts one window from the next.
	gapWeight = 4
	// A signer who hides more of the picture than this is in close-up, and what is behind is no story.
	closeUp = 0.4
)

// Shot is a picture that is worth describing.
type Shot struct {
	at      time.Duration
	picture *picture
	subject image.Image
}

// shotPicker chooses the backdrops to describe. It goes by media time alone, so a file always gives the same ones.
type shotPicker struct {
	// The first picture, until there is a sign that it is more than the room in which the signer stands.
	room      *picture
	begun     bool
	picked    *picture
	notBefore time.Duration
}

// newStory lets the next shot be described soon, even if it is the same.
func (s *shotPicker) newStory(now time.Duration) {
	s.picked, s.notBefore = nil, now+settling
}

func (s *shotPicker) pick(now time.Duration, p *picture, lines []line) *Shot {
	if !s.begun {
		s.begun, s.room, s.notBefore = true, p, now+settling
	}
	if s.room != nil && (!p.sameShot(s.room) || slices.ContainsFunc(lines, func(l line) bool { return l.text != "" })) {
		s.room = nil
	}
	if s.room != nil || now < s.notBefore || s.picked != nil && p.sameShot(s.picked) {
		return nil
	}
	subject := p.subject(lines)
	if subject.Empty() {
		return nil
	}
	s.picked, s.notBefore = p, now+describeInterval
	return &Shot{at: now, picture: p, subject: p.colour.SubImage(toPixels(subject))}
}

func (p *picture) sameShot(other *picture) bool {
	if p.grid != other.grid {
		return false
	}
	var inView, changed float64
	for i, c := range p.cells {
		if !c.hidden && !other.cells[i].hidden {
			inView++
			if apart(c.mean, other.cells[i].mean) > shotLevel {
				changed++
			}
		}
	}
	return changed <= shotShare*inView
}

// subject gives the cells that hold the picture's detail, apart from text and the signer. It is empty if there is little.
func (p *picture) subject(lines []line) image.Rectangle {
	detailed := make([]bool, len(p.cells))
	var hidden float64
	for i, c := range p.cells {
		detailed[i] = !c.hidden && c.contrast > detailLevel
		if c.hidden {
			hidden++
		}
	}
	for _, l := range lines {
		for i := range p.cellsIn(toCells(l.box.Bounds()).Inset(-1)) {
			detailed[i] = false
		}
	}
	columns, rows := make([]float64, p.grid.Dx()), make([]float64, p.grid.Dy())
	for i, at := range p.cellsIn(p.grid) {
		if detailed[i] {
			columns[at.X]++
			rows[at.Y]++
		}
	}
	left, right := fullestStretch(columns)
	top, bottom := fullestStretch(rows)
	subject := image.Rect(left, top, right, bottom)
	var detail float64
	for i := range p.cellsIn(subject) {
		if detailed[i] {
			detail++
		}
	}
	area, all := float64(subject.Dx()*subject.Dy()), float64(len(p.cells))
	if hidden > closeUp*all || area <= minSubject*all || detail < edgeDetail*area {
		return image.Rectangle{}
	}
	return subject
}

// fullestStretch finds the run of counts whose sum stands furthest above a share of the greatest count.
func fullestStretch(counts []float64) (from, to int) {
	var bar, sum, best float64
	for _, count := range counts {
		bar = max(bar, edgeDetail*count)
	}
	start := 0
	for i, count := range counts {
		sum += min(count-bar, gapWeight*(count-bar))
		if sum <= 0 {
			sum, start = 0, i+1
		} else if sum > best {
			best, from, to = sum, start, i+1
		}
	}
	return from, to
}
