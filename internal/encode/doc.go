// Package encode writes frames to an MP4 file through an ffmpeg subprocess. The video is H.264 without B-frames,
// so a browser can play it and RTSP can carry it as it is.
package encode
