package paths

import (
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Homes lists the user's home as $HOME and the account name it, each with and without links.
var Homes = sync.OnceValue(func() []string {
	var found []string
	add := func(dir string) {
		if filepath.IsAbs(dir) {
			found = append(found, filepath.Clean(dir), Resolve(dir))
		}
	}
	dir, _ := os.UserHomeDir()
	add(dir)
	if account, err := user.Current(); err == nil {
		add(account.HomeDir)
	}
	return found
})

// Home returns the folder that ~ means, or "" if there is none. Desktop clients may leave $HOME unset.
func Home() string {
	if len(Homes()) == 0 {
		return ""
	}
	return Homes()[0]
}

// HoldsHome reports whether dir is the root, the home or one of its parents.
func HoldsHome(dir string) bool {
	return IsRoot(dir) || slices.ContainsFunc(Homes(), func(home string) bool { return Within(home, dir) })
}

// StartsAtHome reports whether a path, as a user wrote it, begins with ~.
func StartsAtHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~/") }

// Absolute is filepath.Abs that also expands a leading ~, because desktop clients start servers without a shell.
func Absolute(path string) (string, error) {
	if StartsAtHome(path) {
		if Home() == "" {
			return "", errors.New("there is no home directory for ~ to stand for")
		}
		path = Home() + path[1:]
	}
	return filepath.Abs(path)
}

// UserBase returns an XDG base directory, or "" for a user with no home.
func UserBase(variable, underHome string) string {
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Clean(base)
	}
	if Home() == "" {
		return ""
	}
	return filepath.Join(Home(), underHome)
}

// UserDir returns a folder of cli2mcp's under an XDG base directory, or "" for a user with no home.
func UserDir(variable, underHome, name string) string {
	base := UserBase(variable, underHome)
	if base == "" {
		return ""
	}
	return filepath.Join(base, "cli2mcp", name)
}
