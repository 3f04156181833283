package sandbox

import (
	"slices"
	"strings"
)

// defaultPath serves where a desktop client starts the server with an empty environment.
const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// unattended makes a program that wants a person fail at once. Git prefers its own settings to
// the common variables.
var unattended = []string{"TERM=dumb", "PAGER=cat", "EDITOR=false", "VISUAL=false", "GIT_EDITOR=false"}

// SettingsFolders are the variables that say where a user's programs keep their settings and data.
var SettingsFolders = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME"}

// TempFolder stands, in a value of Spec.Env, for the call's own TMPDIR. A Backend fills it in with WithTemp.
const TempFolder = "${TMPDIR}"

// RootsFile stands, in a value of Spec.Env, for the file of authorities that calls trust where the proxy ends TLS.
const RootsFile = "${ROOTS}"

// Environment is a list of KEY=VALUE pairs with unique keys.
type Environment []string

// NewEnvironment returns what calls get of the server's variables. Unless inheritAll is set, that is
// only the search path, the locale, the time zone and SettingsFolders.
func NewEnvironment(server []string, inheritAll bool) Environment {
	env := Environment{"PATH=" + defaultPath}
	for _, pair := range server {
		key, _, _ := strings.Cut(pair, "=")
		if (inheritAll || isBasic(key)) && pair != "PATH=" {
			env = env.With(pair)
		}
	}
	if env.Get("LANG") == "" { // LC_ALL and LC_CTYPE win over it
		env = env.With("LANG=C.UTF-8")
	}
	return env.With(unattended...)
}

func isBasic(key string) bool {
	return key == "PATH" || key == "LANG" || key == "LANGUAGE" || key == "TZ" || strings.HasPrefix(key, "LC_") ||
		slices.Contains(SettingsFolders, key)
}

func (e Environment) index(key string) int {
	return slices.IndexFunc(e, func(pair string) bool { return strings.HasPrefix(pair, key+"=") })
}

// Get returns a variable's value, or "".
func (e Environment) Get(key string) string {
	if i := e.index(key); i >= 0 {
		return e[i][len(key)+1:]
	}
	return ""
}

// With returns a copy in which pairs replace earlier values.
func (e Environment) With(pairs ...string) Environment {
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

// Has reports whether a variable is set, if only to "".
func (e Environment) Has(key string) bool { return e.index(key) >= 0 }

// Without returns a copy that lacks some variables.
func (e Environment) Without(keys ...string) Environment {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return slices.Contains(keys, key)
	})
}

// WithTemp returns a copy for a call whose temporary files go in dir.
func (e Environment) WithTemp(dir string) Environment {
	e = e.With("TMPDIR="+dir, "TMPPREFIX="+dir+"/zsh") // zsh ignores TMPDIR, and keeps here-documents at TMPPREFIX
	return e.Filling(TempFolder, dir)
}

// Filling returns a copy with a path in place of what stands for it.
func (e Environment) Filling(placeholder, path string) Environment {
	e = slices.Clone(e)
	for i, pair := range e {
		e[i] = strings.ReplaceAll(pair, placeholder, path)
	}
	return e
}
