package english

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAScriptGivesItsWordingOnlyToWhatWasRead(t *testing.T) {
	e := testEnglish(t)
	for _, c := range []struct{ signs, script, want string }{
		{"house storm damage", "Storms damaged the houses.", "Storms damaged the houses."},
		{"house storm damage finish", "STORMS DAMAGED THE HOUSES", "Storms damaged the houses."},
		{"me swim not", "“I don't swim.”", "I don't swim."},
		{"Cowan home/house where", "Where, in the house, is Cowan?", "Where, in the house, is Cowan?"},
		{"house storm", "Storms damaged the houses.", ""},
		{"house storm damage", "Storms did not damage the houses.", ""},
		{"house storm damage not", "Storms damaged the houses.", ""},
		{"house storm damage", "Storms will damage the houses.", ""},
		{"house storm damage three", "Storms damaged 2 houses.", ""},
		{"house storm damage", "", ""},
	} {
		found, got := unjudged(e, signed(c.signs)), ""
		if p := e.scripted(found, c.script); p != nil {
			got = p.withCapital().String()
		}
		assert.Equal(t, c.want, got, "%s | %s", c.signs, c.script)
	}
}
