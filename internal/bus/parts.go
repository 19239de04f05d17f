package bus

import (
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
)

const (
	// partHeader marks a piece of a message that exceeds the server's payload limit, as "OFFSET/TOTAL" in bytes.
	partHeader = "Signwire-Part"
	// The headers count against the limit.
	headerRoom = 256
	// LargestMessage is the most that can be sent in parts. It is half of what a NATS server queues for a client.
	LargestMessage = 32 << 20
)

// largest is the most that a receiver queues of one message. Only pictures need more than a server's usual limit.
func (k Kind) largest() int {
	if k == Video || k == Original || k == Backdrop {
		return LargestMessage
	}
	return 1 << 20
}

var errBadPart = errors.New("a part of a message is missing or malformed")

// send publishes a message under no lease.
func (b *Bus) send(subject string, message proto.Message) error {
	return Channel{bus: b}.send(subject, message)
}

// send publishes a message, in parts if it must.
func (c Channel) send(subject string, message proto.Message) error {
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	conn := c.bus.conn
	size := int(conn.MaxPayload()) - headerRoom
	switch {
	case size <= 0:
		return nats.ErrDisconnected
	case len(data) <= size:
		return conn.PublishMsg(c.message(subject, data))
	case len(data) > LargestMessage:
		return nats.ErrMaxPayload
	}
	for offset := 0; offset < len(data); offset += size {
		part := c.message(subject, data[offset:min(offset+size, len(data))])
		part.Header.Set(partHeader, fmt.Sprintf("%d/%d", offset, len(data)))
		if err := conn.PublishMsg(part); err != nil {
			return err
		}
	}
	return nil
}

// joiner puts the parts from one publisher together. NATS keeps them in order.
type joiner struct {
	data  []byte
	total int
}

// add returns a message's bytes once it has them all.
func (j *joiner) add(received *nats.Msg) (data []byte, whole bool, err error) {
	part := received.Header.Get(partHeader)
	if part == "" {
		return received.Data, true, nil
	}
	var offset, total int
	_, err = fmt.Sscanf(part, "%d/%d", &offset, &total)
	if offset == 0 {
		j.data, j.total = nil, total
	}
	if err != nil || offset != len(j.data) || total != j.total || total > LargestMessage || offset+len(received.Data) > total {
		j.data = nil
		return nil, false, errBadPart
	}
	j.data = append(j.data, received.Data...)
	if len(j.data) < total {
		return nil, false, nil
	}
	data, j.data = j.data, nil
	return data, true, nil
}
