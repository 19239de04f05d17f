// Package describe puts a picture into a sentence with SmolVLM, as set-up converts it: a vision tower, which
// is a chain of graphs, turns the picture into embeddings, and a Llama reads those with a question.
package describe
