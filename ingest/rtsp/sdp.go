package rtsp

import (
	"regexp"
	"slices"

	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/sdp"
)

// parameterSets matches those of H.264 and H.265 in an fmtp attribute.
var parameterSets = regexp.MustCompile(`(?i)sprop-(parameter-sets|vps|sps|pps)=[^;]*;? *`)

// mendDescription keeps one fault in an SDP from refusing the whole feed, as gortsplib would. Broken parameter sets
// go, since the stream may bring good ones, and so does any track that is still not valid.
func mendDescription(response *base.Response) {
	var session sdp.SessionDescription
	if len(response.Body) == 0 || session.Unmarshal(response.Body) != nil {
		return
	}
	broken := false
	tracks := slices.Clone(session.MediaDescriptions)
	session.MediaDescriptions = nil
	for _, track := range tracks {
		if new(description.Media).Unmarshal(track) != nil {
			broken = true
			for i, attribute := range track.Attributes {
				track.Attributes[i].Value = parameterSets.ReplaceAllString(attribute.Value, "")
			}
		}
		if new(description.Media).Unmarshal(track) == nil {
			session.MediaDescriptions = append(session.MediaDescriptions, track)
		}
	}
	// Without any track, the library's own error says more.
	if mended, err := session.Marshal(); broken && err == nil && len(session.MediaDescriptions) > 0 {
		response.Body = mended
	}
}
