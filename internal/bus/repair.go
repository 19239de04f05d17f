package bus

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// In a store: the files as they were found, and the list of the record's gaps.
	damagedFolder = "damaged"
	gapsFile      = "gaps.json"
)

// RecordGap is a stretch of the record in which messages were lost to damage, by the times at which those on either side of
// it were stored. From is zero if it is at the start.
type RecordGap struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Gaps returns those of an embedded server's record, oldest first. Nothing says which channels lost messages in them.
func (c Channel) Gaps() []RecordGap {
	if gaps := c.bus.gaps.Load(); gaps != nil {
		return *gaps
	}
	return nil
}

func (f folder) streamPath(stream string) string {
	return filepath.Join(f.path, "jetstream", "$G", "streams", stream)
}

func (f folder) blockFolder(stream string) string { return filepath.Join(f.streamPath(stream), "msgs") }

func (f folder) blockPath(stream string, index int) string {
	return filepath.Join(f.blockFolder(stream), fmt.Sprint(index, ".blk"))
}

// blockIndices lists a stream's blocks, oldest first.
func (f folder) blockIndices(stream string) (indices []int, err error) {
	files, err := os.ReadDir(f.blockFolder(stream))
	for _, file := range files {
		if index, err := strconv.Atoi(strings.TrimSuffix(file.Name(), ".blk")); err == nil {
			indices = append(indices, index)
		}
	}
	slices.Sort(indices)
	return indices, err
}

// damage is what is wrong with one stream's files.
type damage struct {
	stream string
	// The sound records of each damaged block, by its path.
	blocks map[string][]byte
	gaps   []RecordGap
}

// repair must run before the server starts, which would cut a block short at its first damaged record, in silence and
// for good. It returns all the gaps that the record has ever been found to have. After a failed write, half a message
// at a stream's end is no damage: it was never acknowledged, and is sent again.
func (f folder) repair(log *slog.Logger, writeFailed bool) ([]RecordGap, error) {
	streams, _ := os.ReadDir(f.streamPath("")) // A new store has none, and the server reports any other fault.
	found := map[string]damage{}
	for _, stream := range streams {
		d, err := f.examine(stream.Name(), writeFailed)
		if err != nil {
			return nil, err
		}
		if len(d.blocks) > 0 {
			found[stream.Name()] = d
		}
	}
	if err := f.checkListSurvives(found); err != nil {
		return nil, err
	}
	// The gaps are noted first, since nothing shows them once the blocks are mended.
	gaps, err := f.addGaps(found[recordStream].gaps)
	if err != nil {
		return nil, err
	}
	kept := filepath.Join(f.path, damagedFolder, time.Now().UTC().Format("20060102T150405.000Z"))
	for _, d := range found {
		if err := f.mend(d, kept); err != nil {
			return nil, fmt.Errorf("repair the damaged stream %s: %w", d.stream, err)
		}
		for _, gap := range d.gaps {
			log.Error("the store is damaged: what was stored between two times is lost, and the rest was recovered",
				"stream", d.stream, "from", gap.From, "until", gap.Until, "originals", kept)
		}
	}
	return gaps, nil
}

func (f folder) examine(stream string, writeFailed bool) (damage, error) {
	indices, _ := f.blockIndices(stream) // A stream that is being made or deleted has none.
	found := damage{stream: stream, blocks: map[string][]byte{}}
	var salvaged salvage
	for _, index := range indices {
		path := f.blockPath(stream, index)
		data, err := os.ReadFile(path)
		if err != nil {
			return found, err
		}
		if sound := salvaged.block(data, blockChecksum(stream, index)); len(sound) != len(data) {
			found.blocks[path] = sound
		}
	}
	if writeFailed && salvaged.inGap() {
		salvaged.gaps = salvaged.gaps[:len(salvaged.gaps)-1]
		if len(salvaged.gaps) == 0 {
			clear(found.blocks) // The server cuts it off itself.
		}
	}
	salvaged.reach(time.Now().UTC())
	found.gaps = salvaged.gaps
	return found, nil
}

// checkListSurvives refuses a damaged channel list that has no sound backup. What could be recovered of it may be from
// before a channel was given its token.
func (f folder) checkListSurvives(found map[string]damage) error {
	_, listDamaged := found[lists().stream()]
	_, backupDamaged := found[listBackups().stream()]
	_, noBackup := os.Stat(f.streamPath(listBackups().stream()))
	if !listDamaged || !backupDamaged && noBackup == nil {
		return nil
	}
	return fmt.Errorf("its channel list is damaged, and starting without it could open a protected channel: "+
		"put the viewer tokens in the config file, and then delete %s and any %s beside it", f.streamPath(lists().stream()), listBackups().stream())
}

func (f folder) addGaps(more []RecordGap) (gaps []RecordGap, err error) {
	path := filepath.Join(f.path, gapsFile)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &gaps)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the record's gaps: %w: mend or delete %s", err, path)
	}
	if len(more) == 0 {
		return gaps, nil
	}
	gaps = append(gaps, more...)
	slices.SortFunc(gaps, func(a, b RecordGap) int { return a.Until.Compare(b.Until) })
	// A repair that was cut short finds the same gaps again.
	gaps = slices.Compact(gaps)
	data, err = json.Marshal(gaps)
	if err != nil {
		return nil, err
	}
	return gaps, replaceFile(path, data)
}

// mend keeps a copy of each damaged block, and leaves only the sound records in it.
func (f folder) mend(d damage, kept string) error {
	kept = filepath.Join(kept, d.stream)
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return err
	}
	// Without its index, the server counts the blocks' messages afresh.
	if err := os.RemoveAll(filepath.Join(f.blockFolder(d.stream), "index.db")); err != nil {
		return err
	}
	for path, sound := range d.blocks {
		original, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := replaceFile(filepath.Join(kept, filepath.Base(path)), original); err != nil {
			return err
		}
		if err := replaceFile(path, sound); err != nil {
			return err
		}
	}
	return nil
}
