package testkit

import (
	"bytes"
	"sync"
)

// Output can be read while a process writes to it.
type Output struct {
	mutex sync.Mutex
	data  bytes.Buffer
}

func (o *Output) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.data.Write(data)
}

func (o *Output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.data.String()
}
