package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	// A server that was killed reads its whole record as it starts.
	serverStartLimit = 2 * time.Minute
	// How often a disk that has refused a write is tried, and with how many bytes.
	healInterval, minRoom = time.Second, 256 << 10
)

// givesUpWriting matches what nats-server logs as it stops writing to one stream, or to all.
var givesUpWriting = regexp.MustCompile(`(?i)critical write error|will be disabled|disabling JetStream`)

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
	e := &embedded{folder: folder, log: log, writeFailed: make(chan struct{}, 1)}
	gaps, err := folder.repair(log, false)
	if err == nil {
		err = folder.lengthenKeep(keep)
	}
	if err == nil {
		err = e.start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the record cannot be kept in %s: %w", folder.path, err), folder.close())
	}
	bus, err := connect(Options{Keep: store.Keep, ShortenKeep: store.ShortenKeep}, counter, log, nats.InProcessServer(e))
	if err != nil {
		e.stop()
		return nil, errors.Join(err, folder.close())
	}
	if folder.lasting() {
		log.Info("keeping the record", "folder", folder.path)
	}
	bus.folder = folder.path
	bus.gaps.Store(&gaps)

	ctx, cancel := context.WithCancel(context.Background())
	var healing sync.WaitGroup
	healing.Go(func() { e.heal(ctx, bus) })
	bus.stopServer = func() error {
		cancel()
		healing.Wait()
		e.stop()
		return folder.close()
	}
	return bus, nil
}

// embedded is a server that can be started again behind the connections to it.
type embedded struct {
	folder  folder
	log     *slog.Logger
	running atomic.Pointer[server.Server]
	// Takes a signal when the server has given up writing.
	writeFailed chan struct{}
}

// InProcessConn is how the client connects, and reconnects.
func (e *embedded) InProcessConn() (net.Conn, error) {
	running := e.running.Load()
	if running == nil {
		return nil, errors.New("the embedded server is starting again")
	}
	return running.InProcessConn()
}

func (e *embedded) start() error {
	started, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: e.folder.path,
		// A cue is on the disk before it is acknowledged, and so before it is aired.
		SyncAlways: e.folder.lasting(),
	})
	if err != nil {
		return err
	}
	reports := &serverLog{log: e.log, writeFailed: e.writeFailed}
	started.SetLogger(reports, false, false)
	started.Start()
	if cause := reports.fatal.Load(); cause != nil {
		err = errors.New(*cause)
	} else if !started.ReadyForConnections(serverStartLimit) {
		err = errors.New("the embedded NATS server did not start")
	}
	if err != nil {
		started.Shutdown()
		started.WaitForShutdown()
		return err
	}
	e.running.Store(started)
	return nil
}

func (e *embedded) stop() {
	if running := e.running.Swap(nil); running != nil {
		running.Shutdown()
		running.WaitForShutdown()
	}
}

// heal starts the server again after a write has failed, since it refuses all later ones until then. It first waits
// for the disk to take writes, because the picture goes on meanwhile and needs the server.
func (e *embedded) heal(ctx context.Context, bus *Bus) {
	for {
		select {
		case <-e.writeFailed:
		case <-ctx.Done():
			return
		}
		for healed := false; !healed; {
			if pause(ctx, healInterval) != nil {
				return
			}
			healed = e.folder.hasRoom() && e.restart(bus)
		}
		e.log.Info("the disk takes writes again, and the record goes on")
	}
}

func (e *embedded) restart(bus *Bus) bool {
	e.stop()
	select {
	case <-e.writeFailed:
	default:
	}
	gaps, err := e.folder.repair(e.log, true)
	if err == nil {
		bus.gaps.Store(&gaps)
		err = e.start()
	}
	if err != nil {
		e.log.Warn("the embedded NATS server has a fault", "detail", err)
	}
	return err == nil
}

func (f folder) hasRoom() bool {
	path := filepath.Join(f.path, "room")
	return errors.Join(replaceFile(path, make([]byte, minRoom)), os.RemoveAll(path)) == nil
}

// Folder is where the embedded server keeps its files, or "" if the server is not embedded.
// A temporary folder goes at Close, with whatever else was put there.
func (b *Bus) Folder() string { return b.folder }

// serverLog passes on the server's troubles, such as a full disk or a damaged file.
type serverLog struct {
	log         *slog.Logger
	fatal       atomic.Pointer[string]
	writeFailed chan<- struct{}
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, values ...any) {
	l.log.Debug("the embedded NATS server warns", "detail", fmt.Sprintf(format, values...))
}

func (l *serverLog) Errorf(format string, values ...any) {
	detail := fmt.Sprintf(format, values...)
	l.log.Warn("the embedded NATS server has a fault", "detail", detail)
	if givesUpWriting.MatchString(detail) {
		select {
		case l.writeFailed <- struct{}{}:
		default:
		}
	}
}

func (l *serverLog) Fatalf(format string, values ...any) {
	l.fatal.CompareAndSwap(nil, new(fmt.Sprintf(format, values...)))
}
