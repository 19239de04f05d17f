// Package ffmpeg starts ffmpeg and ffprobe, with none of signwire's secrets.
package ffmpeg
