package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxLinks is the kernel's own limit on links followed in one path.
const maxLinks = 40

// within reports whether path is dir or lies under it. Both are clean and absolute.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator || filepath.Dir(dir) == dir)
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

// homes lists the user's home as $HOME and the account name it, each with and without links.
// The first is the one that `~` means.
var homes = sync.OnceValue(func() []string {
	var found []string
	add := func(dir string) {
		if filepath.IsAbs(dir) {
			found = append(found, filepath.Clean(dir), resolve(dir))
		}
	}
	dir, _ := os.UserHomeDir()
	add(dir)
	if account, err := user.Current(); err == nil {
		add(account.HomeDir)
	}
	return found
})

// Home returns the user's home, or "" if there is none. Desktop clients may leave $HOME unset.
func Home() string {
	if len(homes()) == 0 {
		return ""
	}
	return homes()[0]
}

// holdsHome reports whether dir is the root, the home or one of its parents.
func holdsHome(dir string) bool {
	return filepath.Dir(dir) == dir || slices.ContainsFunc(homes(), func(home string) bool { return within(home, dir) })
}

// Absolute is filepath.Abs that also expands a leading ~, because desktop clients start servers without a shell.
func Absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		if Home() == "" {
			return "", errors.New("there is no home directory for ~ to stand for")
		}
		path = Home() + path[1:]
	}
	return filepath.Abs(path)
}

// resolve follows the links in an absolute path, which need not exist.
func resolve(path string) string {
	target, _ := trace(path)
	return target
}

// trace resolves an absolute path and also returns every directory and link passed on the way.
func trace(path string) (target string, passed []string) {
	const separator = string(filepath.Separator)
	volume := filepath.VolumeName(path)
	target = volume + separator
	names := strings.Split(path[len(volume):], separator)
	for links := 0; len(names) > 0; {
		name := names[0]
		target, names = filepath.Join(target, name), names[1:]
		if name == "" || name == "." || name == ".." {
			continue
		}
		passed = append(passed, target)
		link, err := os.Readlink(target)
		if err != nil || links == maxLinks {
			continue
		}
		links++
		if target = filepath.Dir(target); filepath.IsAbs(link) {
			target = separator
		}
		names = append(strings.Split(link, separator), names...)
	}
	return target, passed
}

// PathFrom is what path names when it is given in dir.
func PathFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// cause strips the operation and path from an error whose message names them anyway.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
