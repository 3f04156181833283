package sandbox

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// installation gathers what one program needs outside the system folders.
type installation struct {
	env    environment
	policy Policy
	seen   map[string]bool
	paths  []string
}

// installedPaths returns the program, its interpreter and their libraries, and nothing else that
// lies near them.
func installedPaths(program string, env environment, policy Policy) []string {
	in := installation{env: env, policy: policy, seen: map[string]bool{}}
	in.addProgram(program)
	return in.paths
}

func (in *installation) grant(path string) {
	if path = resolve(path); !withinAny(path, systemDirs()) && !holdsHome(path) {
		in.paths = append(in.paths, path)
	}
}

func (in *installation) grantUnder(prefix, program string, patterns ...string) {
	for _, pattern := range patterns {
		pattern = strings.ReplaceAll(pattern, "NAME", globQuoter.Replace(program))
		base := filepath.Join(prefix, filepath.Dir(pattern))
		matches, _ := filepath.Glob(filepath.Join(globQuoter.Replace(base), filepath.Base(pattern)))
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
	if target := resolve(part); target == part || within(target, prefix) && !holdsHome(prefix) {
		return true
	}
	return !within(part, prefix) && holdsHome(filepath.Dir(prefix)) && !in.policy.Writes(filepath.Dir(part))
}

var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func (in *installation) addProgram(path string) {
	if in.seen[path] {
		return
	}
	in.seen[path] = true
	target := resolve(path)
	in.grant(target)
	language := filepath.Base(target)
	if interpreter := in.interpreterOf(target); interpreter != "" {
		in.addProgram(interpreter)
		language = filepath.Base(interpreter)
	} else if !withinAny(target, systemDirs()) {
		in.addLibraries(target, nil)
	}
	// Any link on the way may be the one that lies in an installation, as a venv's python does.
	for range maxLinks {
		path = filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
		in.addSurroundings(path, language)
		link, err := os.Readlink(path)
		if err != nil {
			return
		}
		path = PathFrom(filepath.Dir(path), link)
	}
}

func (in *installation) addSurroundings(path, language string) {
	if withinAny(path, systemDirs()) {
		return
	}
	if before, _, ok := strings.Cut(path, "/node_modules/"); ok {
		in.grant(before + "/node_modules")
	}
	dir, own := filepath.Dir(path), filepath.Base(path)
	in.addLayouts(dir, own, folderLayouts...)
	for part := dir; !holdsHome(part); part = filepath.Dir(part) {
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
	if filepath.Base(prefix) != ".local" && !holdsHome(prefix) {
		in.grantUnder(prefix, own, "share/NAME")
	}
	in.addBasePython(prefix)
	in.addPixiEnvironment(prefix, own)
}

// addLayouts grants the parts of each layout that dir has, and reports whether it has any.
func (in *installation) addLayouts(dir, program string, layouts ...layout) (found bool) {
	missing := func(marker string) bool {
		return !exists(filepath.Join(dir, strings.ReplaceAll(marker, "NAME", program)))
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
		if dir := filepath.Join(prefix, "envs", entry.Name()); exists(filepath.Join(dir, "bin", program)) && in.belongs(dir, prefix) {
			in.addLayouts(dir, program, conda)
		}
	}
}

// addBasePython follows a virtual environment whose python is a copy, or is started by a shell line.
func (in *installation) addBasePython(prefix string) {
	settings, _ := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg"))
	for line := range strings.Lines(string(settings)) {
		if key, dir, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			for _, python := range []string{filepath.Join(strings.TrimSpace(dir), "python3"), filepath.Join(prefix, "bin", "python")} {
				if filepath.IsAbs(python) && exists(python) {
					in.addProgram(python)
				}
			}
		}
	}
}

// interpreterOf returns the program that a script's first line names, looking through env.
func (in *installation) interpreterOf(script string) string {
	const kernelLimit = 256
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, kernelLimit))
	line, _, _ := bytes.Cut(head, []byte("\n"))
	line, isScript := bytes.CutPrefix(line, []byte("#!"))
	if !isScript {
		return ""
	}
	for word := range strings.FieldsSeq(string(line)) {
		if filepath.Base(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			interpreter, _ := in.env.find(word)
			return interpreter
		}
	}
	return ""
}

// addLibraries grants the loader and each shared library that an ELF file finds through its own
// search path.
func (in *installation) addLibraries(path string, inherited []string) {
	file, err := elf.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
			in.addLibrary(string(bytes.TrimRight(loader, "\x00")), nil)
		}
	}
	dirs := slices.Concat(inherited, filepath.SplitList(in.env.get("LD_LIBRARY_PATH")))
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, _ := file.DynString(tag)
		for _, list := range lists {
			dirs = append(dirs, filepath.SplitList(origin.Replace(list))...)
		}
	}
	needed, _ := file.ImportedLibraries()
	for _, name := range needed {
		in.addLibrary(name, dirs)
		for _, dir := range dirs {
			in.addLibrary(filepath.Join(dir, name), dirs)
		}
	}
}

// addLibrary grants only real ELF files, so a program cannot name a secret as its library.
func (in *installation) addLibrary(path string, dirs []string) {
	if !filepath.IsAbs(path) || in.seen[path] || withinAny(resolve(path), systemDirs()) {
		return
	}
	in.seen[path] = true
	if file, err := elf.Open(path); err == nil {
		file.Close()
		in.grant(path)
		in.addLibraries(path, dirs)
	}
}
