package chaos

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
)

// witness listens on the bus as any stage does, to see what viewers cannot: who owns what, and what the translator was told.
type witness struct {
	mutex sync.Mutex
	heard []heard
}

// heard is what matters of one message.
type heard struct {
	kind           bus.Kind
	at             time.Time
	stage, replica string
	lease          uint64
	media          time.Duration
	// Of a pose, a sentence and a status.
	signer   bool
	sentence *pb.Sentence
	status   *pb.Status
}

func startWitness(t *testing.T, addresses string) *witness {
	connection, err := bus.Join(bus.Options{Addresses: addresses}, telemetry.NewMetrics(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	part, err := connection.Channel(channel)
	require.NoError(t, err)
	w := &witness{}
	listen(t, w, part, bus.Video, func(*pb.Video) heard { return heard{stage: pipeline.Ingest} })
	listen(t, w, part, bus.Pose, func(pose *pb.Pose) heard { return heard{stage: pipeline.Tracker, signer: pose.GetSigner() != nil} })
	listen(t, w, part, bus.Spelling, func(*pb.Reading) heard { return heard{stage: pipeline.Fsdetect} })
	listen(t, w, part, bus.Sentence, func(sentence *pb.Sentence) heard { return heard{stage: pipeline.Translator, sentence: sentence} })
	listen(t, w, part, bus.Status, func(status *pb.Status) heard {
		return heard{stage: status.GetStage(), replica: status.GetReplica(), status: status}
	})
	return w
}

func listen[T any, M interface {
	*T
	bus.Message
}](t *testing.T, w *witness, part bus.Channel, kind bus.Kind, note func(M) heard) {
	queue, err := bus.Subscribe[T, M](t.Context(), part, kind, 1024)
	require.NoError(t, err)
	go func() {
		for {
			select {
			case delivery := <-queue:
				h, header := note(delivery.Message), delivery.Message.GetHeader()
				h.kind, h.at, h.lease, h.media = kind, delivery.Received, header.GetLease(), header.GetMediaTime().AsDuration()
				w.mutex.Lock()
				w.heard = append(w.heard, h)
				w.mutex.Unlock()
			case <-t.Context().Done():
				return
			}
		}
	}()
}

// since returns what has been heard from a moment on, and matches.
func (w *witness) since(moment time.Time, match func(heard) bool) (found []heard) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, h := range slices.Backward(w.heard) {
		// The kinds come through queues of their own, and so not quite in order.
		if h.at.Before(moment.Add(-time.Second)) {
			break
		}
		if !h.at.Before(moment) && match(h) {
			found = append(found, h)
		}
	}
	slices.Reverse(found)
	return found
}

func (w *witness) await(t *testing.T, what string, moment time.Time, match func(heard) bool) heard {
	t.Helper()
	var found []heard
	await(t, what, func() bool {
		found = w.since(moment, match)
		return len(found) > 0
	})
	return found[0]
}

// owner returns the latest status that a stage sent under a lease, if that was lately.
func (w *witness) owner(stageName string) heard {
	statuses := w.since(time.Now().Add(-2*time.Second), func(h heard) bool { return h.status != nil && h.stage == stageName && h.lease != 0 })
	if len(statuses) == 0 {
		return heard{}
	}
	return statuses[len(statuses)-1]
}

// working matches a stage's output where that never stops, and otherwise its word that it is working.
func working(stageName string) func(heard) bool {
	return func(h heard) bool {
		if slices.Contains([]string{pipeline.Ingest, pipeline.Tracker, pipeline.Fsdetect}, stageName) {
			return h.stage == stageName && h.status == nil
		}
		return h.stage == stageName && h.status != nil && h.status.GetState() != pb.State_STATE_DOWN
	}
}

func ofKind(kind bus.Kind) func(heard) bool { return func(h heard) bool { return h.kind == kind } }

func finalSentence(h heard) bool { return h.sentence.GetFinal() && len(h.sentence.GetWords()) > 0 }

func textOf(sentence *pb.Sentence) string {
	var words []string
	for _, word := range sentence.GetWords() {
		words = append(words, word.GetText())
	}
	return strings.Join(words, " ")
}
