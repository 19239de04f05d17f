// Package inference runs ONNX models on the CPU or a GPU.
//
// Open a Runtime, load a Model from it, and give each caller its own Batch of that model.
// On a GPU the batches of all callers are pooled (pool.go). A model whose shapes change
// from call to call, such as a language model, is a Graph (graph.go).
package inference
