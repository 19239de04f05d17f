package sign

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

// A posture is a made-up signer at one moment. Places are in shoulder widths from the neck.
type posture struct {
	right, left *handPosture
	yaw         float64 // in degrees
}

type handPosture struct {
	x, y, lean float64
	curls      [5]float64 // from 0, straight, to 1
}

// A movement gives the posture for each share of its length, from 0 to 1.
type movement struct {
	length time.Duration
	at     func(share float64) posture
}

// salute taps the forehead with two fingers.
func salute() movement {
	return movement{time.Second, func(share float64) posture {
		return posture{right: &handPosture{-0.35 - 0.12*math.Cos(4*math.Pi*share), -0.65, 0.6, [5]float64{1, 0, 0, 1, 1}}}
	}}
}

// grind circles one fist over the other.
func grind() movement {
	return movement{time.Second, func(share float64) posture {
		sin, cos := math.Sincos(4 * math.Pi * share)
		fist := [5]float64{1, 1, 1, 1, 1}
		return posture{right: &handPosture{0.15 * cos, 0.3 + 0.07*sin, 1.4, fist}, left: &handPosture{0, 0.6, 1.4, fist}}
	}}
}

func rest(length time.Duration) movement {
	return movement{length, func(float64) posture {
		return posture{right: &handPosture{x: -0.5, y: 1.7, lean: 3}, left: &handPosture{x: 0.5, y: 1.7, lean: 3}}
	}}
}

// turning moves the head during a movement. yaw takes seconds.
func (m movement) turning(yaw func(seconds float64) float64) movement {
	return movement{m.length, func(share float64) posture {
		p := m.at(share)
		p.yaw = yaw(share * m.length.Seconds())
		return p
	}}
}

func shake(seconds float64) float64 { return 10 * math.Sin(2*math.Pi*2.2*seconds) }

// A camera films a signer whose shoulders are the given share of the picture's width.
type camera struct {
	width, height uint32
	rate, size    float64
}

func studio() camera { return camera{1280, 720, 25, 0.22} }

func (c camera) film(movements ...movement) []*pb.Pose {
	var poses []*pb.Pose
	for _, m := range movements {
		frames := int(m.length.Seconds() * c.rate)
		for i := range frames {
			poses = append(poses, c.pose(time.Duration(float64(len(poses))*float64(time.Second)/c.rate), m.at(float64(i)/float64(frames))))
		}
	}
	return poses
}

func (c camera) point(x, y, depth float64) []float32 {
	return []float32{float32(0.5 + x*c.size), float32(0.4 + y*c.size*float64(c.width)/float64(c.height)), float32(depth * c.size), 1}
}

func (c camera) pose(at time.Duration, now posture) *pb.Pose {
	p := &pb.Pose{
		Header: &pb.Header{MediaTime: durationpb.New(at)}, Width: c.width, Height: c.height, Signer: &pb.Person{Id: 1},
		Body: slices.Repeat(c.point(0, -0.6, 0), pose.BodyPoints), Face: slices.Repeat(c.point(0, -0.6, 0), pose.FacePoints),
		RightHand: c.hand(now.right, 1), LeftHand: c.hand(now.left, -1), Active: now.right.y < 1,
	}
	copy(p.Body[pose.LeftShoulder*pose.Stride:], slices.Concat(c.point(0.5, 0, 0), c.point(-0.5, 0, 0)))
	sin, cos := math.Sincos(now.yaw * math.Pi / 180)
	copy(p.Face[pose.RightEyelids*pose.Stride:], slices.Repeat(c.point(-0.1*cos, -0.7, -0.1*sin), eyePoints))
	copy(p.Face[pose.LeftEyelids*pose.Stride:], slices.Repeat(c.point(0.1*cos, -0.7, 0.1*sin), eyePoints))
	return p
}

// hand faces the camera. side is 1 for the right hand and -1 for the left.
func (c camera) hand(h *handPosture, side float64) []float32 {
	if h == nil {
		return nil
	}
	sin, cos := math.Sincos(h.lean)
	place := func(across, up, depth float64) []float32 {
		return c.point(h.x+side*(across*cos+up*sin), h.y+across*sin-up*cos, depth)
	}
	points := place(0, -0.26, 0)
	for finger, curl := range h.curls {
		across, up, depth := 0.1-0.05*float64(finger), 0.0, 0.0
		if finger == 0 {
			up = -0.2
		}
		for joint := range 4 {
			points = append(points, place(across, up, depth)...)
			bend := curl * 1.2 * float64(joint+1)
			up, depth = up+0.08*math.Cos(bend), depth-0.08*math.Sin(bend)
		}
	}
	return points
}

func mirrored(poses []*pb.Pose) []*pb.Pose {
	flipped := make([]*pb.Pose, len(poses))
	for i, original := range poses {
		p := proto.CloneOf(original)
		p.LeftHand, p.RightHand = p.RightHand, p.LeftHand
		for _, hand := range [][]float32{p.LeftHand, p.RightHand} {
			for at := 0; at < len(hand); at += pose.Stride {
				hand[at] = 1 - hand[at]
			}
		}
		flipped[i] = p
	}
	return flipped
}
