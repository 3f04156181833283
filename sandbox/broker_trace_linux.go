//go:build amd64 || arm64

package sandbox

import (
	"encoding/binary"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// tracedPath is one path of a system call, and what the call does with it.
type tracedPath struct {
	at  location
	use func(r *request) Use
}

func using(use Use) func(*request) Use { return func(*request) Use { return use } }

func opening(flags int) func(*request) Use {
	return func(r *request) Use { return useOfFlags(r.integer(flags)) }
}

func openingHow(r *request) Use {
	how, err := r.bytes(2, 8)
	if err != nil {
		return Look
	}
	return useOfFlags(int(binary.NativeEndian.Uint64(how)))
}

func useOfFlags(flags int) Use {
	switch {
	case flags&unix.O_PATH != 0:
		return Look
	case flags&unix.O_CREAT != 0:
		return WriteOrCreate
	case flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0:
		return Write
	}
	return Read
}

var tracedCalls = map[uint32][]tracedPath{
	unix.SYS_OPENAT:    {{at(0), opening(2)}},
	unix.SYS_OPENAT2:   {{at(0), openingHow}},
	unix.SYS_EXECVE:    {{byPath(0), using(Read)}},
	unix.SYS_TRUNCATE:  {{byPath(0), using(Write)}},
	unix.SYS_MKDIRAT:   {{at(0), using(Create)}},
	unix.SYS_MKNODAT:   {{at(0), using(Create)}},
	unix.SYS_SYMLINKAT: {{at(1), using(Create)}},
	unix.SYS_LINKAT:    {{at(2), using(Create)}},
	unix.SYS_UNLINKAT:  {{at(0), using(Remove)}},
	unix.SYS_RENAMEAT:  {{at(0), using(Remove)}, {at(2), using(Replace)}},
	unix.SYS_RENAMEAT2: {{at(0), using(Remove)}, {at(2), using(Replace)}},
}

// trace notes the rules that a call lacks. It decides nothing: the kernel still does.
func (b *broker) trace(r *request, paths []tracedPath) {
	for _, traced := range paths {
		dir, path, err := traced.at.read(r)
		if err == nil && !filepath.IsAbs(path) {
			base, _ := r.base(dir, path)
			base, err = os.Readlink(base)
			path = filepath.Join(base, path)
		}
		if err != nil || !filepath.IsAbs(path) || b.isPrivate(path) {
			continue
		}
		if rule, ok := b.box.Missing(Access{path, traced.use(r)}); ok {
			b.denied(rule)
		}
	}
}
