// Package fsdetect is the service that finds fingerspelling in a channel's poses, and answers each pose with one message.
package fsdetect
