package bus

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	pb "signwire/proto/signwire/v1"
)

const (
	usualKeep    = 90 * 24 * time.Hour
	shortestKeep = time.Second
	// Drafts are most of the record's bytes, and no export reads them.
	draftLife = 24 * time.Hour
	// A record that gives drafts no life of their own and is kept this long was made when that was the default.
	formerUsualKeep = 24 * time.Hour
	// For each channel and kind, messages a second over the time kept. That is well above what signing makes,
	// and stops a fault in one channel from filling the disk.
	recordRate = 20
	// The server remembers a message's id this long, so that a retry does not store it twice.
	duplicateWindow = 2 * time.Minute
	// The server's code for a message with a life of its own, in a stream that allows none.
	errCodeNoMessageLife jetstream.ErrorCode = 10166
)

// retention is what a process was told about how long to keep the record.
type retention struct {
	// Zero if it was told nothing.
	keep time.Duration
	// The operator has agreed to delete what is older.
	shorten bool
}

func (r retention) check() error {
	if r.keep != 0 && r.keep < shortestKeep {
		return fmt.Errorf("the record cannot be kept for %s: give --keep a second or more, such as 72h", r.keep)
	}
	if r.shorten && r.keep == 0 {
		return errors.New("--shorten-keep needs the time to keep: give --keep too")
	}
	return nil
}

// apply returns the record's settings as they should be. It deletes nothing that the operator has not agreed to.
func (r retention) apply(had jetstream.StreamConfig) jetstream.StreamConfig {
	forEver := had.MaxAge == 0
	switch {
	case r.keep == 0 && had.MaxAge == formerUsualKeep && !had.AllowMsgTTL:
		return keeping(had, usualKeep)
	case r.keep > had.MaxAge && !forEver, r.shorten && r.keep != had.MaxAge:
		return keeping(had, r.keep)
	}
	had.AllowMsgTTL = true
	return had
}

func keeping(config jetstream.StreamConfig, keep time.Duration) jetstream.StreamConfig {
	config.MaxAge, config.Duplicates, config.AllowMsgTTL = keep, min(keep, duplicateWindow), true
	config.MaxMsgsPerSubject = recordRate * int64(max(keep, draftLife)/time.Second)
	return config
}

// isDraft tells a sentence, a command or a partial cue from what they end as: a final cue, or a line of the log.
func isDraft(kind Kind, message Message) bool {
	if cue, isCue := message.(*pb.Cue); isCue {
		return !cue.GetFinal()
	}
	return kind != Log
}

// lengthenKeep must run before the server starts, which at once deletes all that is older than the time in its files.
func (f folder) lengthenKeep(r retention) error {
	path := filepath.Join(f.streamPath(recordStream), server.JetStreamMetaFile)
	sumPath := filepath.Join(f.streamPath(recordStream), server.JetStreamMetaFileSum)
	sumOf := func(data []byte) string {
		checksum := fileChecksum(recordStream)
		checksum.Write(data)
		return hex.EncodeToString(checksum.Sum(nil))
	}
	// The server passes over settings that are missing or damaged, and the stream is then made afresh around its messages.
	data, _ := os.ReadFile(path)
	sum, _ := os.ReadFile(sumPath)
	var stored server.FileStreamInfo
	if sumOf(data) != string(sum) || json.Unmarshal(data, &stored) != nil {
		return nil
	}
	wanted := r.apply(jetstream.StreamConfig{MaxAge: stored.MaxAge, AllowMsgTTL: stored.AllowMsgTTL})
	if stored.MaxAge == 0 || wanted.MaxAge <= stored.MaxAge {
		return nil
	}
	stored.MaxAge, stored.Duplicates, stored.MaxMsgsPer = wanted.MaxAge, wanted.Duplicates, wanted.MaxMsgsPerSubject
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	if err := replaceFile(path, data); err != nil {
		return err
	}
	return replaceFile(sumPath, []byte(sumOf(data)))
}
