// Package llama runs a Llama-architecture language model that set-up has converted (export_llama.py).
//
// A Model turns text into tokens and back (tokenizer.go). A Cache holds the keys and values of what has been fed
// to it, as a tree, so that one call can extend several branches of a search (cache.go). What is fed can be
// tokens or embeddings, and a LoRA adapter can be applied without converting the model again (adapter.go).
package llama
