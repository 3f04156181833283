package cache

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The limits. A cache past one is removed whole, since only its program knows which files belong together.
const (
	maxEach   = 8 << 30
	maxTotal  = 16 << 30
	maxCaches = 256
	maxIdle   = 30 * 24 * time.Hour
)

const (
	// restPerWalk spaces measurements out so that they take a hundredth of the time at most.
	restPerWalk = 100
	minRest     = time.Second
	// minFileSize makes many empty files count.
	minFileSize = 512

	recordFormat  = "%20d %20d\n" // the size, and when to measure again
	recordSize    = 42
	removedPrefix = ".removed-"
)

type measurement struct {
	size int64
	due  time.Time
}

func readMeasurement(record *os.File) measurement {
	text := make([]byte, recordSize)
	_, _ = record.ReadAt(text, 0) // a new record is empty, and so due
	size, _ := strconv.ParseInt(strings.TrimSpace(string(text[:recordSize/2])), 10, 64)
	due, _ := strconv.ParseInt(strings.TrimSpace(string(text[recordSize/2:])), 10, 64)
	return measurement{size, time.UnixMilli(due)}
}

func (f Folder) measureIfDue(record *os.File) bool {
	started := time.Now()
	last := readMeasurement(record)
	wait := last.due.Sub(started)
	if last.size <= maxEach && wait > 0 && wait < time.Hour { // longer, and the clock has been set back
		return false
	}
	size := sizeOf(f.dir)
	due := time.Now().Add(max(minRest, restPerWalk*time.Since(started)))
	_, _ = record.WriteAt(fmt.Appendf(nil, recordFormat, size, due.UnixMilli()), 0)
	return true
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if os.IsPermission(err) {
			size += maxEach // a folder that cannot be listed may hold anything
		}
		if entry == nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += max(minFileSize, min(info.Size(), maxTotal))
		}
		return nil
	})
	return size
}

type usage struct {
	dir  string
	size int64
	used time.Time
}

// trim removes the caches that are past a limit, and keeps those used last.
func trim(root string) {
	var caches []usage
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if strings.HasPrefix(entry.Name(), removedPrefix) {
			removeAll(dir) // a server ended while it was at this
		} else if found, err := usageOf(dir); err == nil {
			caches = append(caches, found)
		}
	}
	slices.SortFunc(caches, func(a, b usage) int { return b.used.Compare(a.used) })
	var total int64
	for i, cache := range caches {
		fits := cache.size <= maxEach && total+cache.size <= maxTotal && i < maxCaches
		if fits && time.Since(cache.used) < maxIdle {
			total += cache.size
		} else {
			removeUnlessInUse(cache.dir)
		}
	}
}

func usageOf(dir string) (usage, error) {
	record, err := os.Open(filepath.Join(dir, recordName))
	if err != nil {
		return usage{}, err
	}
	defer record.Close()
	info, err := record.Stat()
	if err != nil {
		return usage{}, err
	}
	return usage{dir, readMeasurement(record).size, info.ModTime()}, nil
}

// removeUnlessInUse renames first, so that no call finds half a cache.
func removeUnlessInUse(dir string) {
	record, err := os.Open(filepath.Join(dir, recordName))
	if err != nil {
		return
	}
	removed := filepath.Join(filepath.Dir(dir), removedPrefix+rand.Text())
	renamed := tryLockAlone(record) && os.Rename(dir, removed) == nil
	record.Close()
	if renamed {
		removeAll(removed)
	}
}

// removeAll also removes read-only folders, which package managers like to make.
func removeAll(dir string) {
	if root, err := os.OpenRoot(dir); err == nil {
		_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
		root.Close()
	}
	_ = os.RemoveAll(dir)
}
