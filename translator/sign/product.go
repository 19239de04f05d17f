package sign

// Dot is the product of two vectors of one size. For embeddings of length 1 it is their similarity.
func Dot(a, b []float32) float32 { return dot(a, b) }
