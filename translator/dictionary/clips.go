package dictionary

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const videoExtensions = " .mp4 .m4v .mov .mkv .webm .avi .wmv .mpg .mpeg .ts .mts .m2ts .mxf .flv .ogv .3gp .gif "

var (
	// What file managers, browsers and editors put after a name. Five digits are a catalogue number or a date.
	afterthought = regexp.MustCompile(`(\s*\([^()]*\)|\s*- copy| copy( \d+)?|[ _-]+(take[ _-]?\d+|v\d+|\d{5,}([_-]\d+)?))$`)
	numbered     = regexp.MustCompile(`^(.*?\pL.*?)[ _.-]*0*(\d+)$`)
	// Names that cameras, phones and recorders give.
	cameraName = regexp.MustCompile(`^((img|vid|mvi|mov|dsc[fn]?|pxl|gopr|g[hx]|win|c|take|clip|video|movie|untitled|` +
		`(screen ?)?recording|whatsapp video)[ _-]*(\d|on \d).*|untitled|\d{4}[-_]?\d\d[-_]?\d\d.*|0\d+)$`)
)

// Clip is a video file and the gloss that its name gives, or the reason why it cannot be taught.
type Clip struct {
	Path, Gloss string
	Err         error
}

// FindClips lists the videos in a folder, each named by its gloss, and those in its subfolders, each of which is
// named by its gloss. It also returns the visible files that are not videos.
func FindClips(dir string) (clips []Clip, others []string, err error) {
	videos, folders, others, err := listVideos(dir)
	if err != nil {
		return nil, nil, err
	}
	clips = namedByFile(dir, videos)
	for _, folder := range folders {
		gloss, glossErr := ParseGloss(withoutAfterthoughts(filepath.Base(folder)))
		inside, skipped, err := ClipsOf(gloss, folder)
		err = errors.Join(glossErr, err)
		if err != nil {
			inside = []Clip{{Path: folder, Err: err}}
		}
		clips, others = append(clips, inside...), append(others, skipped...)
	}
	if len(clips) > MaxExamples {
		return nil, nil, fmt.Errorf("%s holds %d clips, and a dictionary takes at most %d: none was added", dir, len(clips), MaxExamples)
	}
	return clips, others, nil
}

// ClipsOf lists the videos in a folder as clips of one gloss.
func ClipsOf(gloss, dir string) (clips []Clip, others []string, err error) {
	videos, folders, others, err := listVideos(dir)
	for _, video := range videos {
		clips = append(clips, Clip{Path: video, Gloss: gloss})
	}
	for _, folder := range folders {
		clips = append(clips, Clip{Path: folder, Err: errors.New("a sign's folder cannot hold folders")})
	}
	return clips, others, err
}

func listVideos(dir string) (videos, folders, others []string, err error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		name := strings.ToLower(file.Name())
		if strings.HasPrefix(name, ".") || slices.Contains([]string{"__macosx", "@eadir", "thumbs.db", "desktop.ini"}, name) {
			continue
		}
		path := filepath.Join(dir, file.Name())
		switch info, statErr := os.Stat(path); {
		case statErr == nil && info.IsDir():
			folders = append(folders, path)
		case IsVideoName(name):
			videos = append(videos, path)
		default:
			others = append(others, path)
		}
	}
	return videos, folders, others, err
}

// IsVideoName says whether a name ends as video files do.
func IsVideoName(name string) bool {
	return strings.Contains(videoExtensions, " "+strings.ToLower(filepath.Ext(name))+" ")
}

// namedByFile reads each video's gloss from its name. If a camera named them all, their folder's name is the gloss.
func namedByFile(dir string, videos []string) []Clip {
	stems := make([]string, len(videos))
	// A number is a take's only in a series that starts at 1 or with no number: "covid-19" and "channel 7" keep theirs.
	series := map[string]bool{}
	allByCamera, allNumbers := true, true
	for i, video := range videos {
		stems[i] = stemOf(video)
		if name, number := cutNumber(stems[i]); number == "" || number == "1" {
			series[name] = true
		}
		allByCamera = allByCamera && cameraName.MatchString(stems[i])
		allNumbers = allNumbers && strings.Trim(stems[i], "0123456789") == ""
	}
	clips := make([]Clip, len(videos))
	for i, stem := range stems {
		clip := &clips[i]
		clip.Path = videos[i]
		switch name, _ := cutNumber(stem); {
		case allByCamera:
			absolute, _ := filepath.Abs(dir) // without a working folder there is no name, and ParseGloss says so
			clip.Gloss, clip.Err = ParseGloss(withoutAfterthoughts(filepath.Base(absolute)))
		case allNumbers:
			clip.Err = errors.New("a bare number can be a take or a gloss: put the clip in a subfolder named by its gloss")
		case cameraName.MatchString(stem):
			clip.Err = errors.New("its name is not a gloss: rename it, or put it in a subfolder named by its gloss")
		case series[name]:
			clip.Gloss, clip.Err = ParseGloss(withoutAfterthoughts(name))
		default:
			clip.Gloss, clip.Err = ParseGloss(stem)
		}
	}
	return clips
}

func stemOf(path string) string {
	stem := strings.ToLower(filepath.Base(path))
	for IsVideoName(stem) {
		stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	}
	stem = strings.TrimPrefix(stem, "copy of ")
	if cameraName.MatchString(stem) {
		return stem
	}
	return withoutAfterthoughts(stem)
}

func withoutAfterthoughts(name string) string {
	for {
		name = strings.ToLower(strings.TrimSpace(name))
		at := afterthought.FindStringIndex(name)
		if at == nil || at[0] == 0 {
			return name
		}
		name = name[:at[0]]
	}
}

// cutNumber returns a name without the number at its end, and that number without leading zeros.
func cutNumber(stem string) (name, number string) {
	if parts := numbered.FindStringSubmatch(stem); parts != nil {
		return parts[1], parts[2]
	}
	return stem, ""
}
