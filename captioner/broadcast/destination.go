package broadcast

import (
	"maps"
	"slices"
	"time"

	"signwire/captioner"
	"signwire/internal/endpoint"
	pb "signwire/proto/signwire/v1"
)

const (
	// A destination watches the programme for this long before it is sent any, to learn which streams there are. It waits
	// longer for sound that is known to be on its way, as while ingest starts to make AAC.
	shortestWatch, longestWatch = time.Second, 4 * time.Second
	// A stream that has been silent for this long has ended.
	longestSilence = 2 * time.Second
	// What is kept since the last keyframe: ten seconds at 25 Mbit/s.
	maxBacklogBytes, maxBacklogItems = 32 << 20, 4096
)

// destination is one address on one replica. It knows which items the address is to get. [Outputs] guards it.
type destination struct {
	text    string
	address Address
	// Why the text is no address.
	invalid error
	page    int

	// The codec of the source's own picture, if Video is not that.
	offered string
	// Whether the last picture was the source's own, and whether the next can be decoded after it.
	own, decodable bool
	sequence       uint64
	// The times of the first picture and the last, and the usual step between two.
	first, latest, interval time.Duration
	pictures                int
	// When the last picture came.
	pictureAt time.Time
	// When sound last came: any at all, and the source's own in a codec that is carried.
	soundAt, ownSoundAt time.Time
	// The last piece of the sound, under 0, and of each data stream, under its PID.
	known map[uint32]*pb.Original

	backlog      []captioner.Item
	backlogBytes int
	// watched is closed once the streams are known, which was after watching for so long.
	watched    chan struct{}
	watchedFor time.Duration

	link   *link
	status *pb.OutputStatus
}

func newDestination(text string, page int) *destination {
	d := &destination{text: text, page: page, known: map[uint32]*pb.Original{}, watched: make(chan struct{})}
	d.address, d.invalid = Parse(text)
	return d
}

// carries reports whether the address's container takes a codec.
func (d *destination) carries(codec string) bool {
	if d.isRTMP() {
		return codec == codecH264 || codec == codecAAC
	}
	return transportStreams[codec].Type != 0
}

func (d *destination) isRTMP() bool {
	_, is := d.address.endpoint.(endpoint.RTMP)
	return is
}

// takesOwn reports whether the source's own picture in a codec is sent, in place of Video.
func (d *destination) takesOwn(codec string) bool { return !d.address.burn && d.carries(codec) }

func (d *destination) needsAAC(now time.Time) bool { return now.Sub(d.ownSoundAt) > longestSilence }

// admit reports whether an item of picture, sound or data is to be sent, and keeps it if so.
func (d *destination) admit(item captioner.Item, now time.Time) bool {
	if item.Audio != nil {
		d.soundAt = now
		return false
	}
	piece := item.Original
	if piece != nil {
		lost := piece.GetHeader().GetSequence() != d.sequence+1
		d.sequence = piece.GetHeader().GetSequence()
		if lost && d.own {
			d.decodable = false
		}
	}
	var wanted bool
	switch track := piece.GetTrack(); {
	case piece == nil:
		d.offered = item.Video.GetOriginalCodec()
		wanted = !d.takesOwn(d.offered) && d.follows(item)
	case track == pb.Original_TRACK_PICTURE:
		wanted = d.takesOwn(piece.GetCodec()) && d.follows(item)
	case track == pb.Original_TRACK_SOUND && d.carries(piece.GetCodec()):
		d.ownSoundAt, d.known[0], wanted = now, piece, true
	case track == pb.Original_TRACK_MADE_AAC && d.needsAAC(now):
		d.known[0], wanted = piece, true
	case track == pb.Original_TRACK_DATA && !d.isRTMP():
		wanted = true
		if len(d.known) <= maxDataStreams || d.known[piece.GetPid()] != nil {
			d.known[piece.GetPid()] = piece
		}
	}
	if wanted {
		d.keep(item, now)
	}
	return wanted
}

// follows reports whether a picture can be decoded after the last one, and notes it if so.
func (d *destination) follows(item captioner.Item) bool {
	at, own := timeOf(item), item.Original != nil
	step := at - d.latest
	repeated := d.pictures > 0 && step <= 0 && step > -clockRestart
	d.decodable = !repeated && (isKeyframe(item) || d.decodable && own == d.own)
	if !d.decodable {
		return false
	}
	switch {
	case d.pictures == 0:
		d.first = at
	case step < 0 || step > clockRestart:
		// A jump of the clock is no time watched.
		d.first += step
	case d.interval == 0:
		d.interval = step
	case step < time.Second:
		d.interval += (step - d.interval) / 8
	}
	d.own, d.latest = own, at
	d.pictures++
	return true
}

func (d *destination) keep(item captioner.Item, now time.Time) {
	if isKeyframe(item) && !d.young() || d.stale(now) {
		d.backlog, d.backlogBytes = nil, 0
	}
	if isPicture(item) {
		d.pictureAt = now
	}
	if len(d.backlog) > 0 || isKeyframe(item) {
		d.backlog = append(d.backlog, item)
		d.backlogBytes += sizeOf(item)
	}
	if len(d.backlog) > maxBacklogItems || d.backlogBytes > maxBacklogBytes {
		d.backlog, d.backlogBytes = nil, 0
	}

	awaitsSound := d.known[0] == nil && now.Sub(d.soundAt) < longestSilence
	watch := d.latest - d.first
	if d.watchedFor == 0 && (watch >= longestWatch || watch >= shortestWatch && !awaitsSound) {
		d.watchedFor = watch
		close(d.watched)
	}
}

// stale reports whether the picture has stopped, so that what is kept of it is no start for a connection.
func (d *destination) stale(now time.Time) bool { return now.Sub(d.pictureAt) > longestWatch }

// young reports whether the programme has only just begun here, so that it is sent from its first picture.
func (d *destination) young() bool {
	return d.watchedFor == 0 || d.latest-d.first < d.watchedFor+time.Second
}

// streams returns a recent piece of each stream of sound and data.
func (d *destination) streams() []*pb.Original {
	const longestPause = time.Minute
	var streams []*pb.Original
	for _, key := range slices.Sorted(maps.Keys(d.known)) {
		age := (d.latest - d.known[key].GetHeader().GetMediaTime().AsDuration()).Abs()
		if age < longestSilence || key != 0 && age < longestPause {
			streams = append(streams, d.known[key])
		}
	}
	return streams
}
