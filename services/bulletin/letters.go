package bulletin

import (
	"bytes"
	"image"
	"image/jpeg"
)

// Letters returns a JPEG picture of the figure's hands for each letter from "A" to "Z", all of one size. A letter that
// moves is shown at its start, with a row of dots along its path.
func Letters() map[string][]byte {
	// It holds both hands in every letter.
	hands := image.Rect(originX-150, originY-50, originX+170, originY+240)
	studio, pictures := newStudio(), map[string][]byte{}
	for letter, poses := range alphabet() {
		studio.draw(poses[0])
		studio.stale = studio.stale.Union(hands)
		paintPath(studio.picture, poses)
		var file bytes.Buffer
		_ = jpeg.Encode(&file, studio.picture.SubImage(hands), &jpeg.Options{Quality: 85}) // A buffer takes everything.
		pictures[string(letter)] = file.Bytes()
	}
	return pictures
}

// paintPath follows the dominant hand's index fingertip with dots that grow as it goes.
func paintPath(picture *image.RGBA, poses stroke) {
	const dots = 7
	last := len(poses) - 1
	for dot := 1; dot <= dots && last > 0; dot++ {
		along := float64(dot*last) / dots
		leg := min(int(along), last-1)
		centre := poses[leg].mix(poses[leg+1], along-float64(leg)).dominant.at(indexTip)
		centre.z = 0
		radius := mix(0.045, 0.1, float64(dot)/dots)
		box := around(centre, radius)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				cover := clamp01((radius - toStudio(x, y).sub(centre).length()) * palmPixels)
				setColour(picture, x, y, colourAt(picture, x, y).mix(vec{0, 150, 136}, cover))
			}
		}
	}
}
