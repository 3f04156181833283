package box

import (
	"os"
	"slices"
	"sync"
)

// upgrades follows the files that a box was decided from. A new version of a program may lie elsewhere,
// behind the same link, and need other libraries. A settings file may have gained a credential.
type upgrades struct {
	mutex  sync.Mutex
	latest *Box
}

// Version is what a path led to at one time, which may be nothing.
type Version struct {
	path string
	file os.FileInfo
}

// Versions looks at some paths. Call it before reading them.
func Versions(paths ...string) []Version {
	versions := make([]Version, len(paths))
	for i, path := range paths {
		file, _ := os.Stat(path)
		versions[i] = Version{path, file}
	}
	return versions
}

// IsOutdated reports whether the path now leads to another file, or other content.
func (v Version) IsOutdated() bool {
	now, _ := os.Stat(v.path)
	if now == nil || v.file == nil {
		return now != v.file
	}
	sameContent := now.IsDir() || now.ModTime().Equal(v.file.ModTime()) && now.Size() == v.file.Size()
	return !os.SameFile(now, v.file) || !sameContent
}

// current returns the box for those files as they are now.
func (b *Box) current() (*Box, error) {
	if b.Policy.Off {
		return b, nil
	}
	u := b.upgrades
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if slices.ContainsFunc(u.latest.versions, Version.IsOutdated) {
		upgraded, err := b.reopen()
		if err != nil {
			return nil, err
		}
		u.latest = upgraded
	}
	return u.latest, nil
}

func (b *Box) reopen() (*Box, error) {
	spec := b.bare
	for _, program := range b.programs {
		upgraded, err := withProgram(spec, program)
		if err == nil { // one that is gone fails when it is run
			spec.Policy = upgraded.Policy
		}
	}
	return open(spec, b.programs, b.outfitter)
}
