// Package broadcast sends the captioned programme on to a station's chain: MPEG-TS over SRT or UDP, and RTMP.
package broadcast
