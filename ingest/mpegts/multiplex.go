package mpegts

import (
	"fmt"
	"slices"

	"signwire/ingest/media"
)

// programme is one service of an MPEG-TS.
type programme struct {
	number uint16
	table  table
	// How often its table has come.
	seen       int
	streams    []stream
	hasPicture bool
}

// multiplex chooses among the programmes of an MPEG-TS that have a picture. Its zero value takes the first.
type multiplex struct {
	// As in [NewReader].
	wanted      int
	association table
	programmes  []programme
	// The choice, and why there is none.
	chosen  programme
	name    string
	refusal error
}

// add reports whether a payload belongs to one of the tables.
func (m *multiplex) add(pid uint16, payload []byte, starts bool) (taken bool) {
	if pid == 0 {
		if body := m.association.add(payload, starts, associationTable); body != nil {
			m.list(programmesOf(body))
		}
		return true
	}
	// Several programmes may send their tables on one PID.
	for i := range m.programmes {
		p := &m.programmes[i]
		if p.table.pid != pid {
			continue
		}
		taken = true
		body := p.table.add(payload, starts, programmeTable)
		if body != nil && (p.table.subject == p.number || len(m.programmes) == 1) {
			p.streams, p.hasPicture = streamsOf(body)
			p.seen++
			m.choose()
		}
	}
	return taken
}

func (m *multiplex) list(listed []programme) {
	same := func(a, b programme) bool { return a.number == b.number && a.table.pid == b.table.pid }
	if !slices.EqualFunc(m.programmes, listed, same) {
		m.programmes = listed
	}
}

// choose waits for every programme's table, or until one has come again, since a filtered multiplex lists some that it lacks.
func (m *multiplex) choose() {
	var pictures []programme
	all, repeated := true, false
	for _, p := range m.programmes {
		all, repeated = all && p.seen > 0, repeated || p.seen > 1
		if p.hasPicture || m.wanted == AnyProgramme {
			pictures = append(pictures, p)
		}
	}
	if !all && !repeated {
		return
	}
	m.chosen = programme{}
	var index int
	index, m.name, m.refusal = media.ChooseStream(max(m.wanted, 0), len(pictures))
	if m.refusal != nil {
		return
	}
	m.chosen = pictures[index]
	if m.name != "" {
		m.name += fmt.Sprintf(" (programme %d)", m.chosen.number)
	}
}
