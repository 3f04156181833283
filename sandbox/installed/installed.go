// Package installed finds what a program needs in order to run: the system's own files, and its
// interpreter and libraries wherever they were installed. It never returns what merely lies near them.
package installed

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// installation gathers what one program needs outside the system folders.
type installation struct {
	env      sandbox.Environment
	writable []string
	seen     map[string]bool
	granted  []string
	// steeredFrom is the first writable path whose contents have had a say. What is found from then
	// on, outside it, goes to doubtful and not to granted.
	steeredFrom string
	doubtful    []string
}

func newInstallation(env sandbox.Environment, writable []string) *installation {
	return &installation{env: env, writable: writable, seen: map[string]bool{}}
}

// Paths returns the program, its interpreter and their libraries, and nothing else that
// lies near them. It withholds what only a file in a writable path vouches for.
func Paths(program string, env sandbox.Environment, writable []string) (granted, withheld []string) {
	in := newInstallation(env, writable)
	in.addProgram(program)
	if len(in.doubtful) == 0 {
		return in.granted, nil
	}
	known := runtimes(env, writable)
	for _, path := range in.doubtful {
		if paths.WithinAny(path, known) {
			in.granted = append(in.granted, path)
		} else {
			withheld = append(withheld, path)
		}
	}
	return in.granted, withheld
}

// consult notes that a file, or a link on the way to it, decides what is granted next.
func (in *installation) consult(path string) {
	if len(in.writable) == 0 {
		return
	}
	_, passed := paths.Trace(path)
	for _, root := range paths.Outermost(in.writable) {
		if in.steeredFrom == "" && slices.ContainsFunc(passed, func(step string) bool { return paths.Within(step, root) }) {
			in.steeredFrom = root
		}
	}
}

func (in *installation) grant(spelled string) {
	path, err := paths.ResolveChecked(spelled, in.writable)
	if err != nil {
		in.consult(spelled)
	}
	switch {
	case paths.WithinAny(path, SystemDirs()) || paths.HoldsHome(path):
	case in.steeredFrom != "" && !paths.Within(path, in.steeredFrom):
		in.doubtful = append(in.doubtful, path)
	default:
		in.granted = append(in.granted, path)
	}
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func isELF(path string) bool {
	magic, _ := paths.ReadHead(path, int64(len(elf.ELFMAG)))
	return string(magic) == elf.ELFMAG
}

func (in *installation) grantUnder(prefix, program string, patterns ...string) {
	for _, pattern := range patterns {
		pattern = strings.ReplaceAll(pattern, "NAME", paths.QuoteGlob(program))
		base := filepath.Join(prefix, filepath.Dir(pattern))
		matches, _ := filepath.Glob(filepath.Join(paths.QuoteGlob(base), filepath.Base(pattern)))
		for _, match := range matches {
			if in.belongs(match, prefix) {
				in.grant(match)
			}
		}
	}
}

// belongs refuses a link out of the installation, which a call may have made under these rules or
// earlier ones. Links in the home itself, such as ~/.tool-versions, are the user's.
func (in *installation) belongs(part, prefix string) bool {
	if target := paths.Resolve(part); target == part || paths.Within(target, prefix) && !paths.HoldsHome(prefix) {
		return true
	}
	return !paths.Within(part, prefix) && paths.HoldsHome(filepath.Dir(prefix)) &&
		!paths.WithinAny(filepath.Dir(part), in.writable)
}

func (in *installation) addProgram(path string) {
	if in.seen[path] || !isExecutable(path) {
		return
	}
	in.seen[path] = true
	in.consult(path)
	target := paths.Resolve(path)
	in.grant(target)
	language := filepath.Base(target)
	if interpreter := in.interpreterOf(target); interpreter != "" {
		in.addProgram(interpreter)
		language = filepath.Base(interpreter)
	} else if !paths.WithinAny(target, SystemDirs()) {
		in.addLibraries(target, nil)
	}
	// Any link on the way may be the one that lies in an installation, as a venv's python does.
	for range paths.MaxLinks {
		path = filepath.Join(paths.Resolve(filepath.Dir(path)), filepath.Base(path))
		in.addSurroundings(path, language)
		link, err := os.Readlink(path)
		if err != nil {
			return
		}
		path = paths.From(filepath.Dir(path), link)
	}
}

func (in *installation) addSurroundings(path, language string) {
	if paths.WithinAny(path, SystemDirs()) {
		return
	}
	if before, _, ok := strings.Cut(path, "/node_modules/"); ok {
		in.grant(before + "/node_modules")
	}
	dir := filepath.Dir(path)
	own := filepath.Base(path)
	in.addLayouts(dir, own, folderLayouts...)
	for part := dir; !paths.HoldsHome(part); part = filepath.Dir(part) {
		if slices.Contains(conda.parts, filepath.Base(part)) && in.addLayouts(filepath.Dir(part), own, conda) {
			break
		}
	}
	if !slices.Contains([]string{"bin", "sbin", "shims"}, filepath.Base(dir)) {
		return
	}
	prefix := filepath.Dir(dir)
	in.addLayouts(prefix, own, prefixLayouts...)
	for name, parts := range languageLibraries {
		if strings.HasPrefix(language, name) {
			in.grantUnder(prefix, own, parts...)
		}
	}
	in.grantUnder(prefix, own, "lib/NAME", "libexec/NAME")
	// In ~/.local/share a program's folder holds the user's data, not the program's.
	if filepath.Base(prefix) != ".local" && !paths.HoldsHome(prefix) {
		in.grantUnder(prefix, own, "share/NAME")
	}
	in.addBasePython(prefix)
	in.addPixiEnvironment(prefix, own)
}

// addLayouts grants the parts of each layout that dir has, and reports whether it has any.
func (in *installation) addLayouts(dir, program string, layouts ...layout) (found bool) {
	missing := func(marker string) bool {
		return !paths.Exists(filepath.Join(dir, strings.ReplaceAll(marker, "NAME", program)))
	}
	for _, layout := range layouts {
		if !slices.ContainsFunc(layout.markers, missing) {
			in.grantUnder(dir, program, layout.parts...)
			found = true
		}
	}
	return found
}

// addPixiEnvironment follows a trampoline of pixi's to the environment that has a program of its name.
func (in *installation) addPixiEnvironment(prefix, program string) {
	if !in.addLayouts(prefix, program, pixiTrampoline) {
		return
	}
	environments, _ := os.ReadDir(filepath.Join(prefix, "envs"))
	for _, entry := range environments {
		dir := filepath.Join(prefix, "envs", entry.Name())
		if paths.Exists(filepath.Join(dir, "bin", program)) && in.belongs(dir, prefix) {
			in.addLayouts(dir, program, conda)
		}
	}
}

// addBasePython follows a virtual environment whose python is a copy, or is started by a shell line.
func (in *installation) addBasePython(prefix string) {
	file := filepath.Join(prefix, "pyvenv.cfg")
	settings, _ := paths.ReadHead(file, 64<<10)
	if len(settings) > 0 {
		in.consult(file)
	}
	for line := range strings.Lines(string(settings)) {
		if key, dir, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			for _, python := range []string{
				filepath.Join(strings.TrimSpace(dir), "python3"),
				filepath.Join(prefix, "bin", "python"),
			} {
				if filepath.IsAbs(python) && strings.HasPrefix(filepath.Base(paths.Resolve(python)), "py") {
					in.addProgram(python)
				}
			}
		}
	}
}

// interpreterOf returns the program that a script's first line names, looking through env.
func (in *installation) interpreterOf(script string) string {
	const kernelLimit = 256
	head, _ := paths.ReadHead(script, kernelLimit)
	line, _, _ := bytes.Cut(head, []byte("\n"))
	line, isScript := bytes.CutPrefix(line, []byte("#!"))
	if !isScript {
		return ""
	}
	for word := range strings.FieldsSeq(string(line)) {
		if filepath.Base(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			interpreter, _ := Find(word, in.env)
			return interpreter
		}
	}
	return ""
}
