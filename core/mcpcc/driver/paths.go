package driver

import (
	"os"
	"strconv"
	"strings"
)

// These stand in for path/filepath, which Go initialises only after wazero.

const separator = string(os.PathSeparator)

func splitPath(path string) (dir, name string) {
	cut := strings.LastIndexAny(path, "/"+separator) + 1
	return path[:cut], path[cut:]
}

func baseName(path string) string {
	_, name := splitPath(path)
	return name
}

func extension(path string) string {
	name := baseName(path)
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[dot:]
	}
	return ""
}

func joinUnlessAbsolute(dir, path string) string {
	if strings.HasPrefix(path, "/") || os.PathSeparator == '\\' && strings.IndexByte(path, ':') == 1 {
		return path
	}
	return strings.TrimSuffix(dir, separator) + separator + path
}

// canonical returns the absolute path of a regular file, without links where the system can tell.
func canonical(dir, path string) (resolved string, ok bool) {
	if !IsFile(path) {
		return "", false
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		resolved, err = os.Readlink("/proc/self/fd/" + strconv.Itoa(int(file.Fd())))
		if err == nil {
			return resolved, true
		}
	}
	return joinUnlessAbsolute(dir, path), true
}

// IsFile reports whether path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
