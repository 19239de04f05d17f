package bus

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const serverStartLimit = 30 * time.Second

// Embed starts a NATS server inside this process and connects to it. The server opens no port, and its
// record lies in a temporary folder until Close.
func Embed(counter Counter, log *slog.Logger) (*Bus, error) {
	store, err := os.MkdirTemp("", "signwire-record-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the record: %w", err)
	}
	embedded, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: store})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(store))
	}
	stop := func() error {
		embedded.Shutdown()
		embedded.WaitForShutdown()
		return os.RemoveAll(store)
	}
	embedded.Start()
	if !embedded.ReadyForConnections(serverStartLimit) {
		return nil, errors.Join(fmt.Errorf("the embedded NATS server did not start in %s", store), stop())
	}
	bus, err := connect("", counter, log, nats.InProcessServer(embedded))
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	bus.stopServer = stop
	return bus, nil
}
