package tracker

import (
	"image"

	"signwire/internal/pose"
)

// faceMesh picks brows, eyes and lips from the face model's 468 points, in the order of internal/pose.
var faceMesh = [pose.FacePoints]int{
	70, 63, 105, 66, 107, 300, 293, 334, 296, 336,
	33, 160, 158, 133, 153, 144, 263, 387, 385, 362, 380, 373,
	61, 39, 0, 269, 291, 405, 17, 181, 78, 13, 308, 14,
}

// findFacePoints returns nothing when the face is hidden or out of the picture.
func findFacePoints(model network, picture *image.YCbCr, of *body) ([]point, error) {
	leftEye, rightEye := of.points[pose.LeftEye].vec, of.points[pose.RightEye].vec
	across := leftEye.minus(rightEye).direction()
	ears := of.points[pose.LeftEar].distance(of.points[pose.RightEar].vec)
	from := region{
		centre: leftEye.toward(rightEye, 0.5).toward(of.points[pose.Nose].vec, 0.8),
		size:   max(1.8*ears, 0.7*of.width()),
		up:     vec{across.y, -across.x},
	}
	if err := model.look(picture, from); err != nil {
		return nil, err
	}
	presence := sigmoid(model.Output(1, 0)[0])
	if presence < 0.5 {
		return nil, nil
	}
	points := make([]point, len(faceMesh))
	for i, index := range faceMesh {
		points[i] = model.point(from, model.Output(0, 0)[3*index:], presence)
	}
	return points, nil
}
