package captioner

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/fsdetect"
	"signwire/internal/bus"
	"signwire/internal/inference"
	"signwire/models"
	pb "signwire/proto/signwire/v1"
	fsdetectservice "signwire/services/fsdetect"
	"signwire/services/offline"
	"signwire/services/packs"
	"signwire/services/pipeline"
	"signwire/services/stage"
	translatorservice "signwire/services/translator"
	"signwire/services/translator/translation"
	"signwire/test/feedtest"
	"signwire/test/posetest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
)

const frameTime = 40 * time.Millisecond

// TestAFileAndALiveChannelGiveTheSameCues sends the same poses down the path of `signwire caption`, and through the
// fsdetect, translator and captioner services on NATS.
func TestAFileAndALiveChannelGiveTheSameCues(t *testing.T) {
	// Without the language model, whose deadline on a live channel would make the cues depend on the machine's load.
	log := slog.New(slog.DiscardHandler)
	runtime, err := inference.Open(testkit.AssetsWithout(t, "language"), inference.CPU, log)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, runtime.Close()) })
	readers, err := offline.LoadReaders(runtime, packs.Pack{}, translation.Settings{}, log)
	require.NoError(t, err)
	letters, err := fsdetect.LoadModel(runtime, models.Fingerspelling())
	require.NoError(t, err)
	parts, err := translation.Load(runtime, packs.Pack{}, translation.Settings{}, log)
	require.NoError(t, err)

	signed, middle := posetest.Sentence(t, runtime, "PERTH like school")
	rest := slices.Repeat(signed[len(signed)-1:], 50)
	unreadable := slices.Repeat([]*pb.Pose{{Signer: rest[0].GetSigner(), Active: true}}, 100)
	// A nil pose is a frame that never came, so the last passage has a gap in the middle of its spelled word.
	cut := slices.Concat(signed[:middle], make([]*pb.Pose, 15), signed[middle:])
	passages := [][]*pb.Pose{slices.Concat(signed, rest), slices.Concat(unreadable, rest), slices.Concat(cut, rest)}

	for name, threshold := range map[string]float32{"the default threshold": 0, "a threshold that hides every word": 1} {
		t.Run(name, func(t *testing.T) {
			s := newStation(t, stagetest.Wire(t), captioner.Policy{Threshold: threshold})
			timed := s.timed(passages)
			file, err := offline.Replay(t.Context(), readers, offline.Passage{Poses: slices.Concat(timed...), Threshold: threshold}, true)
			if err != nil {
				require.ErrorContains(t, err, "not composed")
			}
			want := writtenAsSRT(t, file)
			require.Contains(t, want, subtitle.UncaptionedNotice)
			wholeWords := map[float32]int{0: 1, 1: 0}[threshold]
			require.Len(t, regexp.MustCompile(`(?i)\bp\w+`).FindAllString(want, -1), wholeWords, "a word that a gap has cut is not shown: %s", want)

			s.start(pipeline.Fsdetect, func(ctx context.Context, w stage.Wiring) error { return fsdetectservice.Run(ctx, w, letters) })
			s.start(pipeline.Translator, func(ctx context.Context, w stage.Wiring) error { return translatorservice.Run(ctx, w, parts) })
			s.play(timed, file)
			require.EventuallyWithT(t, func(c *assert.CollectT) {
				assert.Equal(c, want, s.ask(http.MethodGet, "/channels/news/captions.srt", "", http.StatusOK))
			}, testkit.Patience, 100*time.Millisecond)

			s.events.await(`"type":"signer"`)
			read := regexp.MustCompile(`"type":"(sign|spelling)"`)
			require.Equal(t, threshold < 1, slices.ContainsFunc(s.events.all(), read.MatchString), "events have only what reaches the threshold")
		})
	}
}

func writtenAsSRT(t *testing.T, file offline.Replayed) string {
	t.Helper()
	var format subtitle.Format
	require.NoError(t, format.UnmarshalText([]byte("srt")))
	var out bytes.Buffer
	writer, err := format.NewWriter(&out, "")
	require.NoError(t, err)
	cues := slices.Concat(file.Cues, file.Notices)
	slices.SortStableFunc(cues, func(a, b subtitle.Cue) int { return int(a.Start - b.Start) })
	for _, cue := range cues {
		require.NoError(t, writer.Write(cue))
	}
	require.NoError(t, writer.Close())
	return out.String()
}

// timed puts passages of poses one after another.
func (p *programme) timed(passages [][]*pb.Pose) (timed [][]*pb.Pose) {
	var at time.Duration
	for _, passage := range passages {
		var poses []*pb.Pose
		for _, pose := range passage {
			at += frameTime
			if pose != nil {
				pose = proto.CloneOf(pose)
				pose.Header = p.header(at)
				poses = append(poses, pose)
			}
		}
		timed = append(timed, poses)
	}
	return timed
}

// start returns once a service of the channel is listening.
func (s *station) start(name string, run func(context.Context, stage.Wiring) error) {
	statuses, err := bus.Subscribe[pb.Status](s.t.Context(), s.upstream, bus.Status, stage.SmallQueue)
	require.NoError(s.t, err)
	stagetest.Own(s.t, s.wiring, name, 1, run)
	for feedtest.Receive(s.t, statuses).Message.GetStage() != name {
		continue
	}
}

// play sends each pose once the last has been answered, and each passage once the last one's signs and spellings have
// come, so that a busy machine loses none. The picture then moves past the end.
func (s *station) play(passages [][]*pb.Pose, file offline.Replayed) {
	answers, err := bus.Subscribe[pb.Reading](s.t.Context(), s.upstream, bus.Spelling, stage.PoseQueue)
	require.NoError(s.t, err)
	tracked := s.upstream.Publisher(bus.Pose)
	var end time.Duration
	for _, passage := range passages {
		for _, pose := range passage {
			tracked.Publish(pose)
			feedtest.Receive(s.t, answers)
			end = stage.MediaTime(pose)
		}
		due := slices.DeleteFunc(slices.Clone(file.Words), func(word *pb.Word) bool {
			return max(word.GetSign().GetEnd().AsDuration(), word.GetSpelling().GetEnd().AsDuration()) > end
		})
		require.Eventually(s.t, func() bool {
			told := strings.Join(s.desk.all(), "\n")
			return strings.Count(told, `"type":"sign"`)+strings.Count(told, `"type":"spelling"`) >= len(due)
		}, testkit.Patience, 5*time.Millisecond)
	}
	s.frame(int(end/time.Second) + 10)
}
