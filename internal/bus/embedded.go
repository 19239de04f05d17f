package bus

import (
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// A server that was killed reads its whole record as it starts.
const serverStartLimit = 2 * time.Minute

// Embed starts a NATS server inside this process and connects to it. The server opens no port.
func Embed(store Store, counter Counter, log *slog.Logger) (*Bus, error) {
	keep := retention{store.Keep, store.ShortenKeep}
	if err := keep.check(); err != nil {
		return nil, err
	}
	folder, err := store.open(log)
	if err != nil {
		return nil, err
	}
	gaps, err := folder.repair(log)
	if err == nil {
		err = folder.lengthenKeep(keep)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the record cannot be kept in %s: %w", folder.path, err), folder.close())
	}
	embedded, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: folder.path,
		// A cue is on the disk before it is acknowledged, and so before it is aired.
		SyncAlways: folder.lasting(),
	})
	if err != nil {
		return nil, errors.Join(err, folder.close())
	}
	stop := func() error {
		embedded.Shutdown()
		embedded.WaitForShutdown()
		return folder.close()
	}
	reports := &serverLog{log: log}
	embedded.SetLogger(reports, false, false)
	embedded.Start()
	if cause := reports.fatal.Load(); cause != nil {
		return nil, errors.Join(fmt.Errorf("the record cannot be kept in %s: %s", folder.path, *cause), stop())
	}
	if !embedded.ReadyForConnections(serverStartLimit) {
		return nil, errors.Join(fmt.Errorf("the embedded NATS server did not start in %s", folder.path), stop())
	}
	bus, err := connect(Options{Keep: store.Keep, ShortenKeep: store.ShortenKeep}, counter, log, nats.InProcessServer(embedded))
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	if folder.lasting() {
		log.Info("keeping the record", "folder", folder.path)
	}
	bus.folder, bus.stopServer = folder.path, stop
	bus.gaps.Store(&gaps)
	return bus, nil
}

// Folder is where the embedded server keeps its files, or "" if the server is not embedded.
// A temporary folder goes at Close, with whatever else was put there.
func (b *Bus) Folder() string { return b.folder }

// serverLog passes on the server's troubles, such as a full disk or a damaged file.
type serverLog struct {
	log   *slog.Logger
	fatal atomic.Pointer[string]
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, values ...any) {
	l.log.Debug("the embedded NATS server warns", "detail", fmt.Sprintf(format, values...))
}

func (l *serverLog) Errorf(format string, values ...any) {
	l.log.Warn("the embedded NATS server has a fault", "detail", fmt.Sprintf(format, values...))
}

func (l *serverLog) Fatalf(format string, values ...any) {
	l.fatal.CompareAndSwap(nil, new(fmt.Sprintf(format, values...)))
}
