package sandbox

import (
	"os"
	"sync"
)

// upgrades follows a program that is replaced while it is served. A new version may lie elsewhere,
// behind the same link, and need other libraries.
type upgrades struct {
	mutex  sync.Mutex
	file   os.FileInfo
	latest *Sandbox
}

// followUpgrades is not used where a call could replace the program, and so choose what is granted.
func (s *Sandbox) followUpgrades() {
	if s.upgrades = nil; !s.Policy.Off && !s.CanWrite(s.Path) {
		if file, err := os.Stat(s.Path); err == nil {
			s.upgrades = &upgrades{file: file}
		}
	}
}

// current returns the sandbox for the program as it is now.
func (s *Sandbox) current() *Sandbox {
	u := s.upgrades
	if u == nil {
		return s
	}
	file, err := os.Stat(s.Path)
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if err == nil && (!os.SameFile(file, u.file) || !file.ModTime().Equal(u.file.ModTime())) {
		if upgraded, err := s.Running(s.Path); err == nil {
			upgraded.argv0, u.file, u.latest = s.argv0, file, upgraded
		}
	}
	if u.latest != nil {
		return u.latest
	}
	return s
}
