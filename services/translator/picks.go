package translator

import (
	"context"

	pb "signwire/proto/signwire/v1"
)

// servePicks mends the grammar of the sentences in which an operator picks a word, until ctx is done.
func (w *writing) servePicks(ctx context.Context) {
	err := w.wiring.Bus.ServeMending(ctx, func(request *pb.MendRequest) (mended *pb.Mended) {
		attempt, cancel := context.WithTimeout(ctx, composeDeadline)
		defer cancel()
		// With no answer, the captioner gives the words as a fragment.
		_ = w.wiring.Contain(func() error {
			mended = w.core.Mend(attempt, request)
			return nil
		})
		return mended
	})
	if err != nil {
		w.wiring.Log.Warn("a picked sign will leave its sentence as a fragment", "channel", w.wiring.Bus.Name(), "error", err)
	}
}
