package bus

import (
	"context"
	"encoding/json"
	"errors"
)

const (
	// The channel list is one value, so that a rule about the whole list, such as its length, holds under any race.
	listKey = "list"
	// Several processes may restore the list at once, and all but one must then read it again.
	restoreAttempts = 4
)

// A change of the list's format needs a new version in the bucket's name.
func lists() bucket { return bucket{name: "signwire-channels-v1"} }

// listBackups has files of its own. NATS answers for a damaged value with an older one or with none, and either could
// open a protected channel.
func listBackups() bucket { return bucket{name: "signwire-channels-backup-v1"} }

// listBackup is the channel list as it was at a revision. The zero value means that there is no backup.
type listBackup struct {
	Revision uint64          `json:"revision"`
	List     json.RawMessage `json:"list"`
	// The backup's own revision.
	sequence uint64
}

// List returns the stored channel list, or nil if there is none, and its revision. It restores a list that is lost or
// has gone back from its backup, and brings the backup up to date. It works on a full store.
func (b *Bus) List(ctx context.Context) (data []byte, revision uint64, err error) {
	for range restoreAttempts {
		data, revision, err = b.readList(ctx)
		if !errors.Is(err, ErrChanged) {
			break
		}
	}
	return data, revision, err
}

func (b *Bus) readList(ctx context.Context) (data []byte, revision uint64, err error) {
	// The backup is written last and read first, so it is ahead of the list only if the list has gone back.
	backup, err := b.readListBackup(ctx)
	if err != nil {
		return nil, 0, err
	}
	last, err := b.get(ctx, lists(), listKey)
	if err != nil {
		return nil, 0, err
	}
	sound := last.exists() && json.Valid(last.data)
	if backup.List != nil && (!sound || last.sequence < backup.Revision) {
		return b.restoreList(ctx, backup, last.sequence)
	}
	if !last.exists() {
		return nil, last.sequence, nil
	}
	if sound && last.sequence != backup.Revision {
		_ = b.backUpList(ctx, last.data, last.sequence, backup) // The next reading tries again.
	}
	return last.data, last.sequence, nil
}

func (b *Bus) restoreList(ctx context.Context, backup listBackup, over uint64) (data []byte, revision uint64, err error) {
	revision, err = b.putList(ctx, lists(), backup.List, over)
	if err != nil {
		return nil, 0, err
	}
	b.log.Info("the channel list was restored from its backup")
	// Until the backup has the new revision, it would undo any edit.
	return backup.List, revision, b.backUpList(ctx, backup.List, revision, backup)
}

func (b *Bus) readListBackup(ctx context.Context) (listBackup, error) {
	last, err := b.get(ctx, listBackups(), listKey)
	var backup listBackup
	if json.Unmarshal(last.data, &backup) != nil {
		backup = listBackup{}
	}
	backup.sequence = last.sequence
	return backup, err
}

func (b *Bus) backUpList(ctx context.Context, data []byte, revision uint64, over listBackup) error {
	encoded, err := json.Marshal(listBackup{Revision: revision, List: data})
	if err != nil {
		return err
	}
	_, err = b.putList(ctx, listBackups(), encoded, over.sequence)
	return err
}

// putList stores the list or its backup over a revision, and otherwise fails with [ErrChanged].
func (b *Bus) putList(ctx context.Context, in bucket, data []byte, over uint64) (revision uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	revision, err = b.put(ctx, in, following(over, Channel{bus: b}.message(in.subject(listKey), data)))
	if over == 0 && errors.Is(err, ErrChanged) {
		// A value that fails its checksum cannot be read, and yet stands in the way of the next.
		if last, unread := b.get(ctx, in, listKey); unread == nil && last.sequence == 0 {
			_ = b.purge(ctx, in.stream(), "") // The caller tries again.
		}
	}
	return revision, err
}

// SetList stores the channel list, which is JSON, if it is still at a revision. Otherwise it fails with [ErrChanged].
func (b *Bus) SetList(ctx context.Context, data []byte, revision uint64) error {
	if _, err := b.putList(ctx, lists(), data, revision); err != nil {
		return err
	}
	if json.Valid(data) {
		_, _, _ = b.readList(ctx) // It writes the backup, and the next reading makes up for a failure.
	}
	return nil
}

// EraseOldLists empties the list's bucket and then its backup's, and fills each again from the other. Only that takes
// earlier versions, with the secrets that they held, out of the server's files.
func (b *Bus) EraseOldLists(ctx context.Context) error {
	for _, in := range []bucket{lists(), listBackups()} {
		_, revision, err := b.List(ctx)
		if err != nil {
			return err
		}
		backup, err := b.readListBackup(ctx)
		if err != nil {
			return err
		}
		if backup.Revision != revision {
			return errors.New("the channel list's backup is behind")
		}
		if err := b.purge(ctx, in.stream(), ""); err != nil {
			return err
		}
	}
	_, _, err := b.List(ctx)
	return err
}
