package bulletin

import (
	"context"
	"image"

	"signwire/internal/video"
)

// Render draws a 720p25 MP4 file, and returns when each word is made. The figure ends as it begins, so the file loops.
func (s Script) Render(ctx context.Context, path string) ([]Word, error) {
	shots, answer, err := s.perform()
	if err != nil {
		return nil, err
	}
	file, err := video.Create(ctx, path, video.Format{Size: image.Pt(width, height), FrameRate: frameRate})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	studio := newStudio()
	for _, shot := range shots {
		if err := studio.show(shot.Story); err != nil {
			return nil, err
		}
		for _, p := range shot.poses {
			if err := file.Write(studio.draw(p)); err != nil {
				return nil, err
			}
		}
	}
	return answer, file.Finish()
}
