package web

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

func TestABadCommandIsRefusedWithItsCause(t *testing.T) {
	for body, want := range map[string]string{
		``:                                "send one JSON object",
		`[]`:                              "send one JSON object",
		`{"type":"stop"}`:                 `type is "stop"`,
		`{"type":"hold"}{"type":"hold"}`:  "one command at a time",
		`{"type":"hold","for":5}`:         `unknown field "for"`,
		`{"type":"hold","id":"s1"}`:       "hold takes no id",
		`{"type":"hold","revision":1}`:    "hold takes no revision",
		`{"type":"edit","id":"s1"}`:       "edit needs text",
		`{"type":"pick","word":-1}`:       "word cannot be number -1",
		`{"type":"pin","box":[]}`:         "box must be",
		`{"type":"pin","box":[1,0,0,1]}`:  "box must be",
		`{"type":"pin","box":[0,0,90,1]}`: "box must be",
	} {
		_, err := parseControl([]byte(body))
		require.ErrorContains(t, err, want, body)
	}
}

func FuzzParseControl(f *testing.F) {
	f.Add(`{"type":"pick","id":"s1","word":0,"text":"Perth"}`)
	f.Add(`{"type":"pin","box":[0.5,0,1,1]}`)
	f.Add(`{"type":"glossary","text":"\ud800","remove":true}`)
	f.Fuzz(func(t *testing.T, body string) {
		if control, err := parseControl([]byte(body)); err == nil {
			require.NotEqual(t, pb.Command_COMMAND_UNSPECIFIED, control.GetCommand())
			_, err := proto.Marshal(control)
			require.NoError(t, err, "it can be stored")
		}
	})
}
