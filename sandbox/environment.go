package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// defaultPath serves where a desktop client starts the server with an empty environment.
const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// unattended makes a program that wants a person fail at once. Git prefers its own settings to
// the common variables.
var unattended = []string{"TERM=dumb", "PAGER=cat", "EDITOR=false", "VISUAL=false", "GIT_EDITOR=false"}

// plainHelp asks for help in English, unwrapped and without colour.
var plainHelp = []string{"LC_ALL=C.UTF-8", "LANGUAGE=en", "COLUMNS=200", "NO_COLOR=1"}

// environment is a list of KEY=VALUE pairs with unique keys.
type environment []string

func newEnvironment(inheritAll bool, added []string) environment {
	env := environment{"PATH=" + defaultPath}
	for _, pair := range os.Environ() {
		key, value, _ := strings.Cut(pair, "=")
		basic := key == "PATH" || key == "LANG" || key == "LANGUAGE" || key == "TZ" || strings.HasPrefix(key, "LC_")
		if (inheritAll || basic) && (key != "PATH" || value != "") {
			env = env.with(pair)
		}
	}
	return env.with(unattended...).with(added...)
}

func (e environment) index(key string) int {
	return slices.IndexFunc(e, func(pair string) bool { return strings.HasPrefix(pair, key+"=") })
}

func (e environment) get(key string) string {
	if i := e.index(key); i >= 0 {
		return e[i][len(key)+1:]
	}
	return ""
}

// with returns a copy in which pairs replace earlier values.
func (e environment) with(pairs ...string) environment {
	e = slices.Clone(e)
	for _, pair := range pairs {
		key, _, _ := strings.Cut(pair, "=")
		if i := e.index(key); i >= 0 {
			e[i] = pair
		} else {
			e = append(e, pair)
		}
	}
	return e
}

// find returns the absolute path of a program, searching the PATH that calls get. Relative
// entries are passed over: a project folder must not be able to supply the program.
func (e environment) find(program string) (string, error) {
	if filepath.Base(program) != program {
		path, err := Absolute(program)
		if err == nil {
			path, err = exec.LookPath(path)
		}
		if err != nil {
			return "", fmt.Errorf("cannot run %s: %w", program, cause(err))
		}
		return path, nil
	}
	for _, dir := range filepath.SplitList(e.get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", fmt.Errorf("program %q was not found in PATH (%s): install it or give its full path", program, e.get("PATH"))
}
