package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Children lists the processes that one has started, such as the ffmpeg that decodes.
func Children(pid int) (children []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		child, _ := strconv.Atoi(filepath.Base(folder))
		if int(NumberAfter(status(child), "PPid:")) == pid {
			children = append(children, child)
		}
	}
	return children
}

// Ended is true of a process that has gone, or only waits for its parent to notice.
func Ended(pid int) bool {
	text := status(pid)
	return text == "" || strings.Contains(text, "State:\tZ")
}

// CPUTime is that of the living threads of a process and its children. The scheduler counts it in nanoseconds.
func CPUTime(pid int) (total time.Duration) {
	for _, member := range append(Children(pid), pid) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", member))
		for _, path := range threads {
			text, _ := os.ReadFile(path)
			total += time.Duration(NumberAfter(string(text), ""))
		}
	}
	return total
}

// ResidentMiB is the memory of a process and its children, less the children's libraries, which they all share.
func ResidentMiB(pid int) float64 { return memoryMiB(pid, "VmRSS:", "RssAnon:") }

// PeakMiB adds up the most memory that a process and each of its children have held.
func PeakMiB(pid int) float64 { return memoryMiB(pid, "VmHWM:", "VmHWM:") }

func memoryMiB(pid int, ownField, childField string) float64 {
	kibibytes := NumberAfter(status(pid), ownField)
	for _, child := range Children(pid) {
		kibibytes += NumberAfter(status(child), childField)
	}
	return kibibytes / 1024
}

// status gives nothing for a process that has gone.
func status(pid int) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return string(text)
}

// NumberAfter reads the number that follows a label. It is 0 if the text lacks the label.
func NumberAfter(text, label string) (number float64) {
	_, rest, _ := strings.Cut(text, label)
	_, _ = fmt.Sscan(rest, &number)
	return number
}
