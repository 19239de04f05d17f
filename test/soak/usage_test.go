package soak

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const mebibyte = 1 << 20

// family is a process and its children, such as the ffmpeg that decodes.
func family(pid int) []string {
	folders := []string{fmt.Sprint("/proc/", pid)}
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range all {
		stat, _ := os.ReadFile(folder + "/stat")
		// The state and the parent follow the program's name.
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 && fields[1] == strconv.Itoa(pid) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// cpuTime is that of a family's living threads. The scheduler counts nanoseconds, where stat counts hundredths of a second.
func cpuTime(pid int) (total time.Duration) {
	for _, folder := range family(pid) {
		threads, _ := filepath.Glob(folder + "/task/*/schedstat")
		for _, path := range threads {
			total += time.Duration(numberAfter(readText(path), ""))
		}
	}
	return total
}

// residentMiB leaves out the libraries of the children, which are the same for each of them.
func residentMiB(pid int) (total float64) {
	for _, folder := range family(pid) {
		status := readText(folder + "/status")
		if total == 0 {
			total = numberAfter(status, "VmRSS:") / 1024
		} else {
			total += numberAfter(status, "RssAnon:") / 1024
		}
	}
	return total
}

// readText gives nothing for a process that has gone.
func readText(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// numberAfter is 0 if the text lacks the label.
func numberAfter(text, label string) (number float64) {
	_, rest, _ := strings.Cut(text, label)
	_, _ = fmt.Sscan(rest, &number)
	return number
}

// metrics is the text of one scrape.
type metrics string

// scrape leaves no connection open.
func scrape(site string) (metrics, error) {
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(site + "metrics")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return metrics(body), err
}

// sum adds up the series of a metric that have all of some labels, each written as name="value".
func (m metrics) sum(name string, labels ...string) (total float64) {
	for _, line := range m.series(name, labels...) {
		total += numberAfter(line[strings.LastIndexByte(line, ' '):], "")
	}
	return total
}

func (m metrics) series(name string, labels ...string) (lines []string) {
	for line := range strings.Lines(string(m)) {
		wanted := strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")
		for _, label := range labels {
			wanted = wanted && strings.Contains(line, label)
		}
		if wanted {
			lines = append(lines, line)
		}
	}
	return lines
}
