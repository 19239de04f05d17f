// Package scene is the service that publishes the words in a channel's backdrops.
package scene
