package subtitle

import (
	"slices"

	pb "signwire/proto/signwire/v1"
)

// SceneObject holds the words of the picture from its start until the next one.
type SceneObject struct {
	Span
	Words []string `json:"words"`
}

// SceneSampler thins a stream of scenes, which repeat, to those whose words have changed.
type SceneSampler struct {
	Origin Origin

	last SceneObject
}

// Sample returns the object for a scene, if one is due. It has no words once they have all gone.
func (s *SceneSampler) Sample(scene *pb.Scene) (SceneObject, bool) {
	if slices.Equal(slices.Sorted(slices.Values(scene.GetWords())), slices.Sorted(slices.Values(s.last.Words))) {
		return SceneObject{}, false
	}
	at := scene.GetHeader().GetMediaTime().AsDuration()
	s.last = SceneObject{Span: s.Origin.span("scene", at, at, scene.GetConfidence()), Words: append([]string{}, scene.GetWords()...)}
	return s.last, true
}

// Current returns the last object, unless it has no words.
func (s *SceneSampler) Current() (SceneObject, bool) { return s.last, len(s.last.Words) > 0 }
