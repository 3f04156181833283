// Package cache keeps the folders in which calls may leave what speeds up later calls. Each belongs
// to one entry in one project, and nothing else reads it. Any of them may be removed between two calls.
package cache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The parts of a Folder.
const (
	filesName  = "files"
	copiesName = "settings"
	// recordName is locked by each running call, and holds the size last measured.
	recordName = "size"
)

// Folder is one cache. It need not exist.
type Folder struct {
	dir string
}

// For returns the folder under root that belongs to an identity. The label is for people who look there.
func For(root, label string, identity ...string) Folder {
	digest := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	return Folder{filepath.Join(root, fmt.Sprintf("%.40s-%x", label, digest[:12]))}
}

// Files is the part that calls write.
func (f Folder) Files() string { return filepath.Join(f.dir, filesName) }

// Copies is the part that only the server writes.
func (f Folder) Copies() string { return filepath.Join(f.dir, copiesName) }

// Use makes the folder, and keeps it from being removed until release is called. That also holds the
// caches to their limits.
func (f Folder) Use() (release func(), err error) {
	record, err := f.hold()
	if err != nil {
		return nil, err
	}
	return func() {
		measured := f.measureIfDue(record)
		record.Close()
		if measured {
			trim(filepath.Dir(f.dir))
		}
	}, nil
}

// hold tries again if another server removes the folder just before it is locked.
func (f Folder) hold() (*os.File, error) {
	path := filepath.Join(f.dir, recordName)
	for range 6 {
		record, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		if os.IsNotExist(err) {
			if err := os.MkdirAll(f.dir, 0o700); err != nil {
				return nil, err
			}
			continue
		} else if err != nil {
			return nil, err
		}
		lockShared(record)
		held, _ := record.Stat()
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return record, os.MkdirAll(f.Files(), 0o700)
		}
		record.Close()
	}
	return nil, fmt.Errorf("%s keeps being removed", f.dir)
}
