package paths

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// MaxLinks is the kernel's own limit on links followed in one path.
const MaxLinks = 40

// Resolve follows the links in a path, which need not exist.
func Resolve(path string) string {
	target, _ := Trace(path)
	return target
}

// Trace resolves a path, and also returns every folder and link passed on the way, and the target.
func Trace(path string) (target string, passed []string) { return trace(path, os.Readlink) }

func trace(path string, readLink func(string) (string, error)) (target string, passed []string) {
	volume := filepath.VolumeName(path)
	return TraceFrom(volume+separator, strings.TrimLeft(path[len(volume):], separator), readLink)
}

const separator = string(filepath.Separator)

// TraceFrom is Trace for a path that is given in a resolved folder, with links read by readLink.
func TraceFrom(dir, path string, readLink func(string) (string, error)) (target string, passed []string) {
	target = dir
	if filepath.IsAbs(path) {
		target = separator
	}
	names := strings.Split(path, separator)
	for links := 0; len(names) > 0; {
		name := names[0]
		names = names[1:]
		target = filepath.Join(target, name)
		if name == "" || name == "." || name == ".." {
			continue
		}
		passed = append(passed, target)
		link, err := readLink(target)
		if err != nil || links == MaxLinks {
			continue
		}
		links++
		target = filepath.Dir(target)
		if filepath.IsAbs(link) {
			target = separator
		}
		names = append(strings.Split(link, separator), names...)
	}
	return target, passed
}

// CheckLinks returns an error if the way to path passes a link inside one of the resolved paths that
// calls can write. Such a path must decide neither a grant nor where the server writes.
func CheckLinks(path string, writable []string) error {
	if path == "" || len(writable) == 0 {
		return nil
	}
	_, err := ResolveChecked(path, writable)
	return err
}

// ResolveChecked is Resolve and CheckLinks in one look. Between two, a running call could swap a link in and out.
func ResolveChecked(path string, writable []string) (string, error) {
	var planted string
	target, _ := trace(path, func(step string) (string, error) {
		link, err := os.Readlink(step)
		if err == nil && planted == "" && WithinAny(filepath.Dir(step), writable) {
			planted = step
		}
		return link, err
	})
	if planted != "" {
		return target, fmt.Errorf("%s is a link inside a writable grant, so a call may have made it. "+
			"If %s is what you mean, write that path", planted, target)
	}
	return target, nil
}
