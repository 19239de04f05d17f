// Package ffmpeg starts ffmpeg and ffprobe, with none of signwire's secrets (command.go), and kills one that has hung
// (watchdog.go).
package ffmpeg
