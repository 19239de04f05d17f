package tracker

import "time"

// steady removes jitter from points without making them lag. Each moves the whole way to its new place when
// the step is longer than jitter, in pixels, and less than that when it is shorter.
// A letter that lasts one frame therefore comes through whole.
func steady(smoothed, raw []point, jitter float64) {
	for i, next := range raw {
		last := smoothed[i]
		share := 0.35 + 0.65*ramp(last.distance(next.vec), 0, jitter)
		smoothed[i] = point{last.toward(next.vec, share), last.depth + share*(next.depth-last.depth), next.confidence}
	}
}

// approach moves an average toward a value, forgetting with the given time constant at any frame rate.
func approach(average, value float64, elapsed, memory time.Duration) float64 {
	return average + (value-average)*float64(elapsed)/float64(elapsed+memory)
}
