package bus

import "context"

// The channel list is one value, so that a rule about the whole list, such as its length, holds under any race.
const listKey = "list"

// A change of the list's format needs a new version in the bucket's name.
func lists() bucket { return bucket{name: "signwire-channels-v1"} }

// List returns the stored channel list, or nil if there is none, and its revision. It works on a full store.
func (b *Bus) List(ctx context.Context) (data []byte, revision uint64, err error) {
	last, err := b.get(ctx, lists(), listKey)
	if !last.exists() {
		return nil, last.sequence, err
	}
	return last.data, last.sequence, nil
}

// SetList stores the channel list if it is still at a revision, and otherwise fails with [ErrChanged].
func (b *Bus) SetList(ctx context.Context, data []byte, revision uint64) error {
	return b.swap(ctx, lists(), listKey, data, revision)
}
