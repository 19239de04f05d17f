package hls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bluenviron/gohlslib/v2/pkg/playlist"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/mpegts"
)

const (
	// Segments that are loaded ahead of the one that plays.
	readAhead = 1
	// The pause before a playlist of sound that has failed is tried again.
	soundRetry = 2 * time.Second
)

type feed struct {
	address *url.URL
	options ingest.Options
	// Where the last connection stopped in a live playlist, so that the next does not air the same signing again.
	played *position
}

// Open checks an http:// or https:// address, and does not connect. Its errors never quote the address.
func Open(text string, options ingest.Options) (ingest.Source, error) {
	address, err := url.Parse(text)
	// A port that is followed by an @ may be the start of a password that has a bare / or ? in it.
	if err != nil || address.Hostname() == "" || address.Fragment != "" ||
		strings.Contains(address.Host, ":") && strings.Contains(address.EscapedPath()+address.RawQuery, "@") {
		return nil, errors.New("the address is not valid: write https://USER:PASSWORD@HOST/PATH.m3u8, " +
			"and in the password or the path write @ as %40, # as %23, % as %25, / as %2F and ? as %3F")
	}
	return &feed{address: address, options: options}, nil
}

func (f *feed) String() string { return f.address.Scheme + "://" + f.address.Host }

// Shared is false, since two replicas would start a segment or more apart.
func (f *feed) Shared() bool { return false }

func (f *feed) Play(ctx context.Context, out *ingest.Output) error { return out.Relay(ctx, f.receive) }

func (f *feed) receive(ctx context.Context, connected func(), deliver func(media.Frame)) error {
	client := newFetcher(f.options.Authorities)
	defer client.close()
	chosen, err := f.choose(ctx, client)
	if err != nil {
		return err
	}
	connected()
	var loading sync.WaitGroup
	defer loading.Wait()
	ctx, watchdog := ingest.Watch(ctx, deliver)
	defer watchdog.Stop()

	pictures, sounds := make(chan segment, readAhead), make(chan segment, readAhead)
	var failure error
	video := newFollower(client, chosen.picture, chosen.programme, f.played)
	loading.Go(func() {
		defer close(pictures)
		failure = video.run(ctx, pictures)
	})
	if chosen.sound != nil {
		// The sound never fails the feed, because the picture matters more.
		loading.Go(func() {
			for playing := true; playing; playing = ingest.Sleep(ctx, soundRetry) {
				_ = newFollower(client, chosen.sound, mpegts.AnyProgramme, nil).run(ctx, sounds)
			}
		})
	}
	p := pacer{deliver: watchdog.Deliver, name: chosen.name, sounds: sounds, soundApart: chosen.sound != nil}
	for next := range pictures {
		f.played = cmp.Or(next.live, f.played)
		p.play(ctx, next)
	}
	return cmp.Or(video.unpacker.refusal(), context.Cause(ctx), failure)
}

// choice is the playlists that are played.
type choice struct {
	// The sound is nil if it is in the picture's segments.
	picture, sound *url.URL
	// As in [media.Frame.Stream] and [mpegts.NewReader].
	name      string
	programme int
}

// choose takes the wanted variant, or else the one with the highest bit rate, since fingers are small.
func (f *feed) choose(ctx context.Context, client *fetcher) (choice, error) {
	parsed, _, base, err := client.playlist(ctx, f.address)
	if err != nil {
		return choice{}, err
	}
	master, isMaster := parsed.(*playlist.Multivariant)
	if !isMaster {
		return choice{picture: base, programme: f.options.Stream}, nil
	}
	variants := slices.DeleteFunc(master.Variants, onlySound)
	wanted := f.options.Stream
	if wanted == 0 && len(variants) > 0 {
		best := slices.MaxFunc(variants, func(a, b *playlist.MultivariantVariant) int { return cmp.Compare(a.Bandwidth, b.Bandwidth) })
		wanted = 1 + slices.Index(variants, best)
	}
	index, name, err := media.ChooseStream(wanted, len(variants))
	if err != nil {
		return choice{}, err
	}
	variant, chosen := variants[index], choice{name: name}
	if name != "" {
		chosen.name += fmt.Sprintf(" (%d kbit/s)", variant.Bandwidth/1000)
	}
	sounds := slices.DeleteFunc(master.Renditions, func(r *playlist.MultivariantRendition) bool {
		return r.Type != playlist.MultivariantRenditionTypeAudio || r.GroupID != variant.Audio
	})
	if len(sounds) > 0 {
		sound := sounds[max(slices.IndexFunc(sounds, func(r *playlist.MultivariantRendition) bool { return r.Default }), 0)]
		if sound.URI != nil {
			chosen.sound, _ = resolve(base, *sound.URI) // The picture plays without it.
		}
	}
	chosen.picture, err = resolve(base, variant.URI)
	return chosen, err
}

// onlySound goes by the codecs that a variant lists (RFC 6381).
func onlySound(variant *playlist.MultivariantVariant) bool {
	return len(variant.Codecs) > 0 && !slices.ContainsFunc(variant.Codecs, func(codec string) bool {
		family, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(codec)), ".")
		return !slices.Contains([]string{"mp4a", "ac-3", "ec-3", "opus", "flac"}, family)
	})
}
