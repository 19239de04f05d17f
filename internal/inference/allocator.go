package inference

// glibc gives each thread a heap of its own, which keeps what is freed in it. Goroutines move between threads, so over
// hours every heap grows to hold a graph's largest tensors. Threads choose their heaps before Go's init functions run.

/*
#include <malloc.h>

__attribute__((constructor)) static void share_one_heap(void) { mallopt(M_ARENA_MAX, 1); }
*/
import "C"
