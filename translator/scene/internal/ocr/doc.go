// Package ocr finds lines of text in a grey picture (detect.go) and reads them (recognise.go), with PaddleOCR's
// PP-OCRv6 models as set-up adapts them. A line lies in a box that may be tilted (box.go).
package ocr
