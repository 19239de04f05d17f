package settings

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/internal/confidence"
	"signwire/services/packs"
	"signwire/services/pipeline"
)

// MaxChannels counts those of the file and of the API together.
const MaxChannels = 256

// Channel is one channel's settings, as [Channel.settings] declares them. Never log one, because it holds secrets.
type Channel struct {
	Name  string
	Title string
	// Source is empty for a temporary channel, and in a process that has no need of it.
	Source string
	// password is held only until the file's reader has put it into Source.
	password    string
	VideoStream int
	Region      Region
	Threshold   float32
	Delay       time.Duration
	Approval    bool
	// An empty ViewerToken lets anyone watch, unless Protection holds a token.
	ViewerToken                       string
	Glossary, Dictionary, Corrections string
	Pack                              string
	NoBSL, NoScene                    bool
	// Script is the path of a file. ScriptText is a script that the API has given, and wins over the file.
	Script, ScriptText string
	// Outputs are the addresses that the captioned programme is sent to, with their keys.
	Outputs []string
	// TeletextPage is the page's number as viewers key it in, from 100 to 899.
	TeletextPage int
	// VideoPlaylist is the address of the station's own HLS playlist, or empty.
	VideoPlaylist string

	// The fields below are not settings: the command and the registry fill them in.
	Protection Protection
	// TestSignal says that the source is the test bulletin.
	TestSignal bool
	// A Temporary channel lasts as long as the WHIP session that feeds it.
	Temporary bool
}

func (c *Channel) settings() []Setting {
	return []Setting{{
		Key: "name", Unset: "Needed", value: text(&c.Name, CheckName),
		Help: "Name the channel in addresses, with up to 64 letters, digits, `-` and `_`.",
	}, {
		Key: "title", Unset: "The name",
		value:    parsed(&c.Title, jsonText, "text", parseTitle).shownAs(func() any { return cmp.Or(c.Title, c.Name) }),
		Help:     "Show viewers this title, which is one line of up to 100 characters.",
		OnChange: "It applies at once.",
	}, {
		Key: "source", Unset: "Needed", Secret: true, Stage: pipeline.Ingest, value: addressOrFile(&c.Source), apiValue: addressOnly(c),
		Help:     "Caption this `rtsp(s)://`, `srt://`, `udp://`, `rtmp(s)://` or `http(s)://` (HLS) address, or this video file in a loop.",
		OnChange: "Ingest dials the new source, and viewers stay connected.",
	}, {
		Key: "password", Secret: true, Stage: pipeline.Ingest, value: text(&c.password, unchecked),
		Help: "Sign in the user of `source` with this password, which needs no percent-encoding.",
	}, {
		Key: "video_stream", Flag: "--video-stream NUMBER", Unset: "What a player would show", Batch: true,
		value:     wholeNumber(&c.VideoStream, checkVideoStream),
		flagValue: wholeNumber(&c.VideoStream, checkVideoStreamOrZero),
		apiValue:  wholeNumber(&c.VideoStream, checkVideoStreamOrZero),
		Help:      "Choose one of the source's video streams, counted from 1.",
		OnChange:  "Ingest opens the source again.",
	}, {
		Key: "region", Flag: "--region LEFT,TOP,RIGHT,BOTTOM", Unset: "The whole picture", Batch: true, MainOnly: true, value: region(&c.Region),
		Help:     "Look for the signer here, in fractions of the picture: `0.6,0,1,1` is the right 40%.",
		OnChange: "The tracker looks for the signer afresh.",
	}, {
		Key: "threshold", Flag: "--threshold CONFIDENCE", Default: fmt.Sprint(confidence.Showable), Batch: true,
		value:    parsed(&c.Threshold, jsonNumber, "a number", parseThreshold),
		Help:     "Hide every word under this confidence, from 0.5 to 1.",
		OnChange: "It applies at once.",
	}, {
		Key: "delay", Flag: "--delay DURATION", Default: "0s",
		value:    parsed(&c.Delay, jsonNumber, "a number of seconds", parseDelay).shownAs(func() any { return c.Delay.Seconds() }),
		Help:     "Hold the picture back by up to `60s`, so that a sentence shows while it is signed.",
		OnChange: "The picture pauses or jumps by the difference.",
	}, {
		Key: "approval", Flag: "--approval", Default: "false", value: boolean(&c.Approval),
		Help:     "Show only the sentences that the operator approves within the delay.",
		OnChange: "It applies at once.",
	}, {
		Key: "outputs", Flag: "--output URL", Secret: true, Stage: pipeline.Captioner, MainOnly: true,
		value:    list(&c.Outputs, "a list of addresses, such as [srt://HOST:PORT]", parseOutput),
		Help:     "Send the captioned programme to these `srt://`, `udp://`, `rtmp://` or `rtmps://` addresses, of which there can be 16. Repeat the flag for each.",
		OnChange: "New outputs start and removed ones stop. The others carry on.",
	}, {
		Key: "teletext_page", Flag: "--teletext-page PAGE", Default: "802", value: wholeNumber(&c.TeletextPage, checkTeletextPage),
		Help:     "Put the outputs' teletext subtitles on this page, from 100 to 899.",
		OnChange: "The outputs connect again.",
	}, {
		Key: "video_playlist", Flag: "--video-playlist URL", Secret: true, Stage: pipeline.Captioner, MainOnly: true,
		value:    text(&c.VideoPlaylist, checkPlaylist),
		Help:     "Make `captions.m3u8` follow the segments and discontinuities of this HLS playlist of your own.",
		OnChange: "It applies at once.",
	}, {
		Key: "viewer_token", Variable: "SIGNWIRE_VIEWER_TOKEN", Secret: true, Stage: pipeline.Captioner, value: text(&c.ViewerToken, checkTokenOrNone),
		Help:     "Let only those with this token watch.",
		OnChange: "Viewers and consoles connect again, and the delay fills afresh.",
	}, {
		Key: "glossary", Flag: "--glossary FILE", Batch: true, value: localPath(&c.Glossary),
		Help: "Expect the names and terms in this text or CSV file. It is read again when it changes.",
	}, {
		Key: "script", Flag: "--script FILE", Batch: true, value: localPath(&c.Script), apiValue: scriptText(c),
		Help:     "Expect what is written in this text, SRT or WebVTT file to be signed. It is read again when it changes.",
		OnChange: "The translator restarts at once, and goes on with its sentence. The API takes the script's own text, of up to 512 KiB.",
	}, {
		Key: "dictionary", Flag: "--dictionary DIR", Variable: "SIGNWIRE_DICTIONARY", Unset: "`signwire/dictionary` in your configuration folder",
		Batch: true, value: localPath(&c.Dictionary),
		Help: "Keep taught signs in this folder. Changes take effect at once.",
	}, {
		Key: "corrections", Flag: "--corrections DIR", value: localPath(&c.Corrections),
		Help: "Keep the signer's poses with each sentence that the operator corrects, and teach the corrected signs to the dictionary.",
	}, {
		Key: "pack", Flag: "--pack PACK", Unset: "`default`", Batch: true, flagValue: text(&c.Pack, unchecked),
		value:    text(&c.Pack, packs.CheckName).shownAs(func() any { return filepath.Base(cmp.Or(c.Pack, packs.Default)) }),
		Help:     "Read with the model pack of this name. The flag also takes a path with a slash in it.",
		OnChange: "The pack is tried, and fsdetect and the translator then restart with it.",
	}, {
		Key: "bsl", Flag: "--no-bsl", Default: "true", Batch: true, value: negated(&c.NoBSL), flagValue: boolean(&c.NoBSL),
		Help:     "Read the dictionary's BSL signs as well as its Auslan ones.",
		OnChange: "The translator restarts.",
	}, {
		Key: "scene", Flag: "--no-scene", Default: "true", Batch: true, value: negated(&c.NoScene), flagValue: boolean(&c.NoScene),
		Help:     "Use the text on screen and a description of the picture as context.",
		OnChange: "The translator restarts, viewers connect again, and the delay fills afresh.",
	}}
}

// NewChannel returns a channel with every setting at its default.
func NewChannel() (c Channel) {
	setDefaults(c.settings())
	return c
}

// AsTemporary returns what a camera's channel takes from the defaults, which is how its words are read. Its picture has
// no headlines to read, and nobody is there to approve.
func (c Channel) AsTemporary() Channel {
	camera := NewChannel()
	camera.Name, camera.Temporary, camera.NoScene = c.Name, true, true
	camera.Threshold, camera.Glossary, camera.Dictionary, camera.Pack, camera.NoBSL = c.Threshold, c.Glossary, c.Dictionary, c.Pack, c.NoBSL
	return camera
}

// Equal reports whether two channels have the same settings. It is needed in place of == for a setting that is a list.
func (c Channel) Equal(other Channel) bool { return reflect.DeepEqual(c, other) }

// Check refuses settings that are each in range, but do not work together.
func (c Channel) Check() error {
	if c.Approval && c.Delay == 0 {
		return errors.New("approval needs a delay, which is the time that the operator has to approve a sentence")
	}
	if len(c.Outputs) > maxOutputs {
		return fmt.Errorf("a channel can have at most %d outputs", maxOutputs)
	}
	for i, output := range c.Outputs {
		if first := slices.Index(c.Outputs, output); first < i {
			return fmt.Errorf("outputs %d and %d are the same address", first+1, i+1)
		}
	}
	return nil
}

// Protected reports whether watching needs a token. A temporary channel is somebody's camera, so it always does.
func (c Channel) Protected() bool { return c.TokenDigest() != "" || c.Temporary }

// From says where the picture comes from, with no secret and no path. It is empty if this process has not been told.
func (c Channel) From() string {
	switch address, err := sources.OpenAddress(c.Source, ingest.Options{}); {
	case c.Temporary:
		return "whip"
	case c.TestSignal:
		return "bulletin"
	case err == nil:
		return address.String()
	case c.Source == "":
		return ""
	}
	return "file"
}

// ScriptFrom says where the script comes from: "api", "file", or "" if there is none.
func (c Channel) ScriptFrom() string {
	switch {
	case c.ScriptText != "":
		return "api"
	case c.Script != "":
		return "file"
	}
	return ""
}
