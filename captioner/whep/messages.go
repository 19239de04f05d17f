package whep

import (
	"context"

	"github.com/pion/webrtc/v3"
)

const (
	maxDataChannels = 5
	// Unsent text above which a viewer counts as stuck. Its session ends, since a cue that it missed could be a withdrawal.
	maxBuffered = 4 << 20
	// The DTLS under pion/webrtc/v3 draws each AES-GCM nonce at random from 64 bits (GO-2026-4479), and a repeat
	// would let an observer forge data channel messages. Ending a session after 2^20 messages, of at most a few
	// records each, keeps the chance of that under one in a million. The player reconnects with new keys.
	// Picture and sound are SRTP, which is not affected.
	maxMessages = 1 << 20
)

// Hearer is an Audience that takes what viewers send.
type Hearer interface {
	// Hear returns what is to be given each message of one data channel, or nil. That must not block.
	Hear(label string) func(message []byte)
}

func (v *viewer) takeDataChannel(channel *webrtc.DataChannel) {
	if v.dataChannels.Add(1) > maxDataChannels {
		v.end()
		return
	}
	ctx, stop := context.WithCancel(v.life)
	channel.OnClose(func() {
		v.dataChannels.Add(-1)
		stop()
	})
	if hearer, hears := v.stream.audience.(Hearer); hears {
		if hear := hearer.Hear(channel.Label()); hear != nil {
			channel.OnMessage(func(message webrtc.DataChannelMessage) { hear(message.Data) })
		}
	}
	channel.OnOpen(func() {
		defer stop()
		v.relay(ctx, channel)
	})
}

// relay sends a data channel its messages until either it or the session ends.
func (v *viewer) relay(ctx context.Context, channel *webrtc.DataChannel) {
	var messages <-chan []byte
	if channel.Label() == sessionLabel {
		messages = v.notices(ctx)
	} else {
		messages = v.stream.audience.Messages(ctx, channel.Label())
	}
	for {
		select {
		case message, open := <-messages:
			stuck := channel.BufferedAmount() > maxBuffered
			if stuck {
				v.stream.audience.Dropped(channel.Label(), reasonSlow)
			}
			if !open || stuck || v.messages.Add(1) > maxMessages {
				v.end()
				return
			}
			if channel.SendText(string(message)) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}
