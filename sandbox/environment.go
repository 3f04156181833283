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

// Environment is a list of KEY=VALUE pairs with unique keys.
type Environment []string

// NewEnvironment returns what calls get of the server's variables, with the user's additions. Unless
// inheritAll is set, that is only the search path, the locale and the time zone.
func NewEnvironment(server []string, inheritAll bool, added []string) Environment {
	env := Environment{"PATH=" + defaultPath}
	for _, pair := range server {
		key, _, _ := strings.Cut(pair, "=")
		if (inheritAll || isBasic(key)) && pair != "PATH=" {
			env = env.With(pair)
		}
	}
	return env.With(unattended...).With(added...)
}

func isBasic(key string) bool {
	return key == "PATH" || key == "LANG" || key == "LANGUAGE" || key == "TZ" || strings.HasPrefix(key, "LC_")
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
