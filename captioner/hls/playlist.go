package hls

import (
	"bytes"
	"fmt"
	"time"

	"signwire/captioner/subtitle"
)

// Playlist is a media playlist.
type Playlist struct {
	// No entry is longer than Target, to the nearest second.
	Target time.Duration
	// The number of the first entry, and how many discontinuities have left the playlist.
	Sequence, Discontinuities int64
	Entries                   []Entry
	Ended                     bool
}

// Entry is one segment of a playlist.
type Entry struct {
	// Header is the address of its initialisation section, if it needs one.
	Address, Header string
	Date            time.Time
	Length          time.Duration
	// Its timestamps do not follow on from the last entry's; it holds nothing, and is not to be fetched.
	Discontinuity, Gap bool
}

// Bytes gives the playlist's text. gohlslib's writer cannot change the initialisation section midway.
func (p Playlist) Bytes() []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "#EXTM3U\n#EXT-X-VERSION:6\n#EXT-X-TARGETDURATION:%d\n#EXT-X-MEDIA-SEQUENCE:%d\n", p.Target/time.Second, p.Sequence)
	if p.Discontinuities > 0 {
		fmt.Fprintf(&text, "#EXT-X-DISCONTINUITY-SEQUENCE:%d\n", p.Discontinuities)
	}
	var header string
	for _, entry := range p.Entries {
		if entry.Discontinuity {
			text.WriteString("#EXT-X-DISCONTINUITY\n")
		}
		if entry.Header != header {
			header = entry.Header
			fmt.Fprintf(&text, "#EXT-X-MAP:URI=%q\n", header)
		}
		if entry.Gap {
			text.WriteString("#EXT-X-GAP\n")
		}
		fmt.Fprintf(&text, "#EXT-X-PROGRAM-DATE-TIME:%s\n#EXTINF:%.3f,\n%s\n", entry.Date.UTC().Format(subtitle.UTCLayout), entry.Length.Seconds(), entry.Address)
	}
	if p.Ended {
		text.WriteString("#EXT-X-ENDLIST\n")
	}
	return text.Bytes()
}

// Master gives the master playlist for some segments, of which the last is no gap, and for the addresses of their two
// media playlists. The subtitles are on by default, since they are what the channel is for.
func Master(segments []*Segment, video, subtitles string) []byte {
	var peak float64
	for _, segment := range segments {
		// A keyframe alone would give a short segment a rate that no viewer needs.
		peak = max(peak, float64(8*segment.size)/max(segment.Length(), time.Second).Seconds())
	}
	// The container, and segments still to come, need some room.
	const margin = 1.2
	return fmt.Appendf(nil, "#EXTM3U\n#EXT-X-VERSION:6\n"+
		`#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="auslan",NAME="English (automatic)",LANGUAGE="en",DEFAULT=YES,AUTOSELECT=YES,URI=%q`+"\n"+
		`#EXT-X-STREAM-INF:BANDWIDTH=%.0f,%s,SUBTITLES="auslan"`+"\n%s\n",
		subtitles, margin*peak, segments[len(segments)-1].format.attributes(), video)
}
