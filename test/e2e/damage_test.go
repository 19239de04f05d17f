package e2e

import (
	"flag"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "signwire/proto/signwire/v1"
	"signwire/test/bustest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

var (
	damageSeed  = flag.Uint64("damage-seed", 1, "the seed by which messages are damaged")
	damageCount = flag.Int64("damage-count", 3000, "how many damaged messages are sent")
)

// Each real message is followed by a damaged copy, and by a message of another kind that is damaged from nothing.
func TestDamagedMessagesStopNoStage(t *testing.T) {
	server, feed := bustest.Start(t), fleettest.StartFeed(t, time.Second)
	running := fleettest.Start(t, without(t, fleettest.Signwire(t, "run", feed.URL, "--nats", server.URL, "--drain", "0s"), visionModel))
	events := running.Events(t, "main")
	events.Await(t, "the signer", fleettest.OfType("signer"))

	kinds := []string{"video", "audio", "pose", "backdrop", "spelling", "scene", "resolution", "status", "sentence", "cue", "control", "log", "airing"}
	types := map[string]proto.Message{
		"video": &pb.Video{}, "audio": &pb.Audio{}, "pose": &pb.Pose{}, "backdrop": &pb.Backdrop{}, "spelling": &pb.Reading{},
		"scene": &pb.Scene{}, "resolution": &pb.Resolution{}, "status": &pb.Status{}, "sentence": &pb.Sentence{}, "cue": &pb.Cue{},
		"control": &pb.Control{}, "log": &pb.Action{}, "airing": &pb.Airing{},
	}
	client, err := nats.Connect(server.URL, nats.NoEcho())
	require.NoError(t, err)
	defer client.Close()
	d := damager{rand.New(rand.NewPCG(*damageSeed, 0))}
	var sent atomic.Int64
	send := func(kind string, message proto.Message) {
		d.damage(message.ProtoReflect(), 0)
		if control, is := message.(*pb.Control); is {
			// A hold or a pin that is well formed is obeyed.
			control.Command += 100
		}
		if data, err := proto.Marshal(message); err == nil {
			_ = client.Publish("signwire.main."+kind, protowire.AppendVarint(protowire.AppendTag(data, 999, protowire.VarintType), 1))
			sent.Add(1)
		}
	}
	copying, err := client.Subscribe("signwire.main.*", func(received *nats.Msg) {
		kind := strings.TrimPrefix(received.Subject, "signwire.main.")
		if types[kind] == nil || sent.Load() >= *damageCount {
			return
		}
		genuine := types[kind].ProtoReflect().New()
		if proto.Unmarshal(received.Data, genuine.Interface()) != nil {
			return
		}
		for range 2 {
			other := kinds[d.IntN(len(kinds))]
			made := types[other].ProtoReflect().New()
			if from, to := headerField(genuine), headerField(made); from != nil && to != nil && genuine.Has(from) {
				made.Set(to, protoreflect.ValueOfMessage(proto.Clone(genuine.Get(from).Message().Interface()).ProtoReflect()))
			}
			for range d.IntN(12) {
				d.damage(made, 0)
			}
			send(other, made.Interface())
		}
		send(kind, genuine.Interface())
	})
	require.NoError(t, err)
	alive := func() { require.NotRegexp(t, "panic|fatal error", running.Output()) }
	testkit.Eventually(t, "the damaged messages to be sent", func() bool {
		alive()
		return sent.Load() >= *damageCount
	})
	require.NoError(t, copying.Unsubscribe())
	require.NoError(t, client.Flush())

	events.FromNow().Await(t, "a right caption afterwards", func(o fleettest.Object) bool {
		alive()
		return o.Type == "cue" && o.Final && feed.Sentence(o.Text) >= 0
	})
	running.Stop(t)
}

func headerField(message protoreflect.Message) protoreflect.FieldDescriptor {
	return message.Descriptor().Fields().ByName("header")
}

type damager struct{ *rand.Rand }

// damage changes one field, at any depth.
func (d damager) damage(message protoreflect.Message, depth int) {
	fields := message.Descriptor().Fields()
	field := fields.Get(d.IntN(fields.Len()))
	switch {
	case field.IsMap(), depth > 5, d.IntN(6) == 0:
		message.Clear(field)
	case field.IsList():
		d.damageList(message.Mutable(field).List(), field, depth)
	case field.Message() != nil:
		for range 1 + d.IntN(3) {
			d.damage(message.Mutable(field).Message(), depth+1)
		}
	default:
		message.Set(field, d.value(field))
	}
}

func (d damager) damageList(list protoreflect.List, field protoreflect.FieldDescriptor, depth int) {
	if list.Len() > 0 && d.IntN(3) == 0 {
		list.Truncate(d.IntN(list.Len()))
		return
	}
	if list.Len() == 0 || d.IntN(3) == 0 {
		list.Append(list.NewElement())
	}
	at := d.IntN(list.Len())
	if field.Message() == nil {
		list.Set(at, d.value(field))
		return
	}
	for range d.IntN(4) {
		d.damage(list.Get(at).Message(), depth+1)
	}
}

func (d damager) value(field protoreflect.FieldDescriptor) protoreflect.Value {
	whole := []int64{-1, 1, 2, 77, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64}[d.IntN(8)]
	fraction := []float64{-1, 0.5, 1, 1e30, math.Inf(1), math.Inf(-1), math.NaN()}[d.IntN(7)]
	text := []string{" ", "a", "É\x00\n-->", "tracker", strings.Repeat("long ", 2000), strings.Repeat("W", 5000)}[d.IntN(6)]
	return protoreflect.ValueOf(map[protoreflect.Kind]any{
		protoreflect.BoolKind: d.IntN(4) > 0, protoreflect.EnumKind: protoreflect.EnumNumber(whole),
		protoreflect.Int32Kind: int32(whole), protoreflect.Sint32Kind: int32(whole), protoreflect.Uint32Kind: uint32(whole),
		protoreflect.Int64Kind: whole, protoreflect.Sint64Kind: whole, protoreflect.Uint64Kind: uint64(whole),
		protoreflect.FloatKind: float32(fraction), protoreflect.DoubleKind: fraction,
		protoreflect.StringKind: text, protoreflect.BytesKind: []byte(text),
	}[field.Kind()])
}
