//go:build linux

package testscripts

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// longAgo is later than any time that a test sets, and earlier than any that the clock gives.
const longAgo = 1_000_000_000

func describeInode(info *unix.Stat_t) string {
	text := fmt.Sprintf("mode %#o, owner %d:%d, %d names", info.Mode, info.Uid, info.Gid, info.Nlink)
	if info.Mode&unix.S_IFMT == unix.S_IFREG {
		text += fmt.Sprintf(", %d bytes", info.Size)
	}
	if info.Mtim.Sec < longAgo {
		text += fmt.Sprintf(", from %d.%d", info.Mtim.Sec, info.Mtim.Nsec)
	}
	return text
}

// describeTree returns a line for each thing at and under root, in order.
func describeTree(root string) (lines []string) {
	firstNames := map[uint64]string{}
	var visit func(name string)
	visit = func(name string) {
		path := filepath.Join(root, name)
		var info unix.Stat_t
		fatalIf(unix.Lstat(path, &info))
		line := name + ": " + describeInode(&info)
		if first, seen := firstNames[info.Ino]; seen {
			lines = append(lines, line+", the same as "+first)
			return
		}
		firstNames[info.Ino] = name
		kind := info.Mode & unix.S_IFMT
		needed := map[uint32]uint32{unix.S_IFREG: unix.R_OK, unix.S_IFDIR: unix.R_OK | unix.X_OK}[kind]
		if needed != 0 && unix.Access(path, needed) != nil {
			fatalIf(unix.Chmod(path, info.Mode|needed<<6))
			defer unix.Chmod(path, info.Mode) //nolint:errcheck // it worked a moment ago
		}
		attributes := describeAttributes(path)
		switch kind {
		case unix.S_IFREG:
			line += fmt.Sprintf(", content %.6x", sha256.Sum256(must(os.ReadFile(path))))
		case unix.S_IFLNK:
			line += ", to " + must(os.Readlink(path))
		}
		lines = append(lines, line+attributes)
		if kind == unix.S_IFDIR {
			for _, entry := range must(os.ReadDir(path)) {
				visit(filepath.Join(name, entry.Name()))
			}
		}
	}
	visit(".")
	return lines
}

func describeAttributes(path string) (text string) {
	buffer := make([]byte, 4096)
	size, _ := unix.Llistxattr(path, buffer) // some file systems have none
	names := strings.FieldsFunc(string(buffer[:max(size, 0)]), func(r rune) bool { return r == 0 })
	slices.Sort(names)
	for _, name := range names {
		text += fmt.Sprintf(", %s=%x", name, buffer[:must(unix.Lgetxattr(path, name, buffer))])
	}
	return text
}

// removeTree removes folders whatever their modes.
func removeTree(root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	fatalIf(os.RemoveAll(root))
}

// firstDifference shows where two lists part, after some lines of what they share. It is empty if they are equal.
func firstDifference(want, got []string, shared int) string {
	if slices.Equal(want, got) {
		return ""
	}
	want = append(slices.Clip(want), "(the end)")
	got = append(slices.Clip(got), "(the end)")
	at := 0
	for want[at] == got[at] {
		at++
	}
	return fmt.Sprintf("%s\nwant %s\ngot  %s", strings.Join(want[max(at-shared, 0):at], "\n"), want[at], got[at])
}
