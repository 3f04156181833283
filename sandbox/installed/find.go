package installed

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Find returns the absolute path of a program, searching the PATH that calls get. Relative
// entries are passed over: a project folder must not be able to supply the program.
func Find(program string, env sandbox.Environment) (string, error) {
	if filepath.Base(program) != program {
		path, err := paths.Absolute(program)
		if err == nil {
			path, err = exec.LookPath(path)
		}
		if err != nil {
			return "", fmt.Errorf("cannot run %s: %w", program, paths.Cause(err))
		}
		return path, nil
	}
	for _, dir := range searchPath(env) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("program %q was not found in PATH (%s): install it or give its full path",
		program, env.Get("PATH"))
}

func searchPath(env sandbox.Environment) (dirs []string) {
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Shadows returns the paths at which a new file would be found in place of the program.
func Shadows(program string, env sandbox.Environment) (earlier []string) {
	found, err := Find(program, env)
	for _, dir := range searchPath(env) {
		path := filepath.Join(dir, program)
		if filepath.Base(program) != program || err == nil && path == found {
			break
		}
		earlier = append(earlier, path)
	}
	return earlier
}
