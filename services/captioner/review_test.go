package captioner

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner"
	"signwire/test/stagetest"
)

const reviewRoute = "/api/channels/news/captions"

type reviewed struct {
	ID, Text, Aired, State string
	Revision               int
}

func (s *station) review() []reviewed {
	s.t.Helper()
	var list struct{ Captions []reviewed }
	require.NoError(s.t, json.Unmarshal([]byte(s.ask(http.MethodGet, reviewRoute, "", http.StatusOK)), &list))
	return list.Captions
}

func (s *station) mend(row reviewed, change string, status int) string {
	s.t.Helper()
	return s.ask(http.MethodPost, reviewRoute, fmt.Sprintf(`{"id":%q,"revision":%d,%s}`, row.ID, row.Revision, change), status)
}

func TestAPastProgrammeIsMendedForItsCleanVersionAlone(t *testing.T) {
	t.Parallel()
	s := newStation(t, stagetest.Wire(t), captioner.Policy{})
	s.frame(3)
	s.spell("s1", "Perch", 1)
	s.command(`{"type":"edit","id":"s1","text":"Perth"}`)
	s.frame(12)
	s.spell("s2", "Hobbit", 10)
	s.frame(22)
	s.spell("s3", "Dubbo", 20)
	s.events.await(`"type":"cue"`, "Dubbo")
	s.command(`{"type":"drop","id":"s3"}`)

	rows := s.review()
	require.Len(t, rows, 3)
	require.Equal(t, []reviewed{
		{rows[0].ID, "Perth", "Perch", "corrected", 0}, {rows[1].ID, "Hobbit", "Hobbit", "aired", 0}, {rows[2].ID, "", "Dubbo", "dropped", 0},
	}, rows)
	clean := func() string {
		query := "?clean=true&timecode=10:00:00:00&from=" + url.QueryEscape(s.zero.Format(time.RFC3339Nano))
		return s.ask(http.MethodGet, "/channels/news/captions.srt"+query, "", http.StatusOK)
	}

	require.Contains(t, s.mend(rows[1], `"text":"Hobart[?] <now>","by":"Kim"`, http.StatusOK), `"state":"mended"`)
	require.Regexp(t, `captions]\n\n2\n10:00:01,000 --> 10:00:03,000\nPerth\n\n3\n10:00:10,000 --> 10:00:12,000\nHobart\[\?] <.now>\n\n$`, clean())
	require.NotContains(t, s.public(), "hobart", "a mend airs nothing, and leaves the record of what aired")
	require.Regexp(t, `"revise".*Kim`, s.ask(http.MethodGet, "/api/channels/news/log", "", http.StatusOK))

	s.mend(rows[1], `"text":"Hay"`, http.StatusConflict)
	s.mend(rows[0], `"text":"Oh shit"`, http.StatusUnprocessableEntity)
	s.mend(reviewed{ID: "s9@1"}, `"text":"Hay"`, http.StatusNotFound)
	for _, change := range []string{`"text":""`, `"text":" "`, `"remove":false`, `"text":"Hay","remove":true`, `"remove":true,"restore":true`, `"txet":"Hay"`} {
		s.mend(rows[0], change, http.StatusBadRequest)
	}
	s.ask(http.MethodGet, reviewRoute+"?from=2000-01-01T00:00:00Z", "", http.StatusBadRequest)

	s.mend(rows[0], `"remove":true`, http.StatusOK)
	s.mend(s.review()[1], `"restore":true`, http.StatusOK)
	require.Regexp(t, `captions]\n\n2\n10:00:10,000 --> 10:00:12,000\nHobbit\n\n$`, clean())
}
