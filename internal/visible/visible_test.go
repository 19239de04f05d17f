package visible

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"Perth \u202eswen\u202c":       "Perth swen",
		"\u2067Perth\u2069\u200f":      "Perth",
		"\u200b \u2060\ufeff\u00ad":    "",
		"\u3164\u2800\ufe0f\U000e0041": "",
		"cafe\u0301 👩\u200d🚒":          "cafe\u0301 👩\u200d🚒",
		"أخبار":                        "أخبار",
	} {
		require.Equal(t, want, Text(text), "%+q", text)
	}
}
