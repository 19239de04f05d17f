// Package subtitle writes captions in the forms that leave signwire.
//
// format.go has the table of file formats, which `signwire caption` and a channel's exports share. Each format is one
// file: vtt.go, srt.go, ttml.go, stl.go, scc.go and jsonl.go. All are written through a [Writer] (writer.go), which
// adds the label and the notices of marks.go. timecode.go counts frames, and fit.go fits text to a format's characters
// and rows. clean.go and pager.go make a record's clean version. screen.go says what each live frame shows.
//
// hls.go writes a live playlist and its segments, timed by schedule.go. object.go,
// signer.go and scene.go make the public JSON objects, and read.go reads the subtitles that people bring.
package subtitle
