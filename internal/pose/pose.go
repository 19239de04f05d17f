// Package pose names the points in a Pose message.
package pose

// Stride is the number of values in a point: x, y, depth and confidence.
const Stride = 4

// How many points each part has when it is found.
const (
	BodyPoints = 25
	HandPoints = 21
	FacePoints = 34
)

// Body points.
const (
	Nose          = 0
	LeftEye       = 2
	RightEye      = 5
	LeftEar       = 7
	RightEar      = 8
	LeftShoulder  = 11
	RightShoulder = 12
	LeftElbow     = 13
	RightElbow    = 14
	LeftWrist     = 15
	RightWrist    = 16
	LeftPinky     = 17
	RightPinky    = 18
	LeftIndex     = 19
	RightIndex    = 20
	LeftHip       = 23
	RightHip      = 24
)

// Hand points. After the wrist come the thumb and the four fingers, four points each, from base to tip.
const (
	Wrist         = 0
	IndexKnuckle  = 5
	MiddleKnuckle = 9
	RingKnuckle   = 13
	PinkyKnuckle  = 17
)

// The face's points come in runs: five for each brow, from the outside in, then six around each eye,
// then eight around the lips and four inside them. These are where the runs begin.
const (
	RightBrow    = 0
	LeftBrow     = 5
	RightEyelids = 10
	LeftEyelids  = 16
	OuterLips    = 22
	InnerLips    = 30
)
