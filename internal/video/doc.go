// Package video decodes files and live H.264 into frames, and writes frames to MP4, through an ffmpeg subprocess.
//
// A subprocess works with any ffmpeg from 5.1 on, and a decoder that crashes takes one channel's
// picture with it and nothing else. Frames are upright, progressive and have square pixels.
package video
