// Package inference runs ONNX models on the CPU or a GPU.
//
// Open a Runtime, load a Model from it, and give each caller its own Batch of that model.
// On a GPU the batches of all callers are pooled (pool.go).
package inference
