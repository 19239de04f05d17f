// Package feedtest gives tests a real RTSP server, MediaMTX, and ffmpeg to publish to it. Both are found on PATH.
package feedtest
