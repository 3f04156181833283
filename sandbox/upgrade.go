package sandbox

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
	latest *Sandbox
}

func (s *Sandbox) statPrograms() []os.FileInfo {
	files := make([]os.FileInfo, len(s.programs))
	for i, path := range s.programs {
		files[i], _ = os.Stat(path)
	}
	return files
}

func unchanged(a, b os.FileInfo) bool {
	return a == nil && b == nil || a != nil && b != nil && os.SameFile(a, b) && a.ModTime().Equal(b.ModTime())
}

func (s *Sandbox) followUpgrades() {
	s.upgrades = &upgrades{files: s.statPrograms()}
}

// current returns the sandbox for the programs as they are now.
func (s *Sandbox) current() *Sandbox {
	u := s.upgrades
	if s.Policy.Off {
		return s
	}
	files := s.statPrograms()
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if !slices.EqualFunc(files, u.files, unchanged) {
		// What changes in a granted folder may be the work of another server's call.
		upgraded := new(*s)
		upgraded.Policy.writable = slices.Concat(s.Policy.writable, slices.DeleteFunc(s.Policy.paths(ReadOnly), holdsHome))
		var err error
		for i := 0; i < len(s.programs) && err == nil; i++ {
			upgraded, err = upgraded.Running(s.programs[i])
		}
		if err == nil {
			upgraded.argv0, u.files, u.latest = s.argv0, files, upgraded
		}
	}
	if u.latest != nil {
		return u.latest
	}
	return s
}
