package box

import (
	"os"
	"slices"
	"sync"
)

// upgrades follows programs that are replaced while they are served. A new version may lie
// elsewhere, behind the same link, and need other libraries.
type upgrades struct {
	mutex  sync.Mutex
	files  []os.FileInfo
	latest *Box
}

func statAll(programs []string) []os.FileInfo {
	files := make([]os.FileInfo, len(programs))
	for i, path := range programs {
		files[i], _ = os.Stat(path)
	}
	return files
}

func unchanged(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime())
}

// current returns the box for the programs as they are now.
func (b *Box) current() *Box {
	if b.Policy.Off {
		return b
	}
	files := statAll(b.programs)
	u := b.upgrades
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if !slices.EqualFunc(files, u.files, unchanged) {
		if upgraded, err := b.reopen(); err == nil {
			u.files = files
			u.latest = upgraded
		}
	}
	if u.latest != nil {
		return u.latest
	}
	return b
}

func (b *Box) reopen() (*Box, error) {
	upgraded := &Box{Spec: b.Spec}
	for _, program := range b.programs {
		var err error
		upgraded, err = upgraded.Running(program)
		if err != nil {
			return nil, err
		}
	}
	upgraded.Argv0 = b.Argv0
	return open(upgraded.Spec, b.programs)
}
