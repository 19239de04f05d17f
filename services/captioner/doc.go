// Package captioner is the service that airs a channel with its captions.
//
// service.go puts each channel on the site, and replica.go runs it. On every replica, delay.go holds the programme back,
// video.go takes the picture while it is wanted, relay.go airs what the holder of the lease sends, and notices.go says
// how things stand. On the holder, holder.go feeds the gate, control.go carries out the operator's commands,
// holder_step.go stores and sends what is due, holder_takeover.go goes on from the holder before, and outputs.go serves
// the destinations. corrections.go saves what the operator corrects, for training.
//
// The subpackage channel holds what this feeds and the routes serve, of which desk and record are parts.
package captioner
