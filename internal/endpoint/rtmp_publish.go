package endpoint

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/bluenviron/gortmplib"
	"github.com/bluenviron/gortmplib/pkg/message"
)

// initialize is the client's own Initialize, which gives up on an ffmpeg that listens: that answers FCPublish with a
// command that has a name and nothing else. The connection is still good then, so the last steps are taken here.
func initialize(ctx context.Context, client *gortmplib.Client) error {
	if !client.Publish {
		return client.Initialize(ctx)
	}
	var conns []*heldConn
	client.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		// A server that wants a password is called more than once.
		held := &heldConn{Conn: conn, keepOpen: context.AfterFunc(ctx, func() { _ = conn.Close() })}
		conns = append(conns, held)
		return held, nil
	}
	err := client.Initialize(ctx)
	if err != nil && err.Error() == "invalid command payload" {
		err = publish(client)
	}
	for i, conn := range conns {
		conn.released.Store(true)
		if !conn.keepOpen() && err == nil {
			err = ctx.Err()
		}
		if err != nil || i < len(conns)-1 {
			_ = conn.Close()
		}
	}
	return err
}

// heldConn cannot be closed until it is released.
type heldConn struct {
	net.Conn
	released atomic.Bool
	// keepOpen reports whether it was in time to keep the end of the attempt from closing the connection.
	keepOpen func() bool
}

func (c *heldConn) Close() error {
	if !c.released.Load() {
		return nil
	}
	return c.Conn.Close()
}

// publish goes on from the client's createStream, with the numbers that gortmplib would use.
func publish(client *gortmplib.Client) error {
	err := client.Write(&message.CommandAMF0{
		ChunkStreamID: 4, MessageStreamID: 0x1000000, Name: "publish", CommandID: 5, Arguments: []any{nil, client.URL.Fragment, "live"},
	})
	for err == nil {
		var next message.Message
		next, err = client.Read()
		if command, isCommand := next.(*message.CommandAMF0); isCommand && command.Name == "onStatus" {
			code := statusPattern.FindString(fmt.Sprint(command.Arguments))
			if code != "NetStream.Publish.Start" {
				return errors.New("bad result: " + code)
			}
			return nil
		}
	}
	return err
}
