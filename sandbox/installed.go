package sandbox

import (
	"bytes"
	"debug/elf"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// installation gathers what one program needs outside the system folders.
type installation struct {
	env      environment
	writable []string
	seen     map[string]bool
	paths    []string
	// steeredFrom is the first writable path whose contents have had a say. What is found from then
	// on, outside it, goes to doubtful and not to paths.
	steeredFrom string
	doubtful    []string
}

func newInstallation(env environment, writable []string) *installation {
	return &installation{env: env, writable: writable, seen: map[string]bool{}}
}

// installedPaths returns the program, its interpreter and their libraries, and nothing else that
// lies near them. It withholds what only a file in a writable path vouches for.
func installedPaths(program string, env environment, writable []string) (granted, withheld []string) {
	in := newInstallation(env, writable)
	in.addProgram(program)
	if len(in.doubtful) == 0 {
		return in.paths, nil
	}
	known := runtimes(env, writable)
	for _, path := range in.doubtful {
		if withinAny(path, known) {
			in.paths = append(in.paths, path)
		} else {
			withheld = append(withheld, path)
		}
	}
	return in.paths, withheld
}

// consult notes that a file, or a link on the way to it, decides what is granted next.
func (in *installation) consult(path string) {
	if len(in.writable) == 0 {
		return
	}
	_, passed := trace(path)
	for _, root := range outermost(in.writable) {
		if in.steeredFrom == "" && slices.ContainsFunc(passed, func(step string) bool { return within(step, root) }) {
			in.steeredFrom = root
		}
	}
}

func (in *installation) grant(path string) {
	if CheckLinks(path, in.writable) != nil {
		in.consult(path)
	}
	switch path = resolve(path); {
	case withinAny(path, systemDirs()) || holdsHome(path):
	case in.steeredFrom != "" && !within(path, in.steeredFrom):
		in.doubtful = append(in.doubtful, path)
	default:
		in.paths = append(in.paths, path)
	}
}

// openRegular never blocks, whatever has been put in a file's place.
func openRegular(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, fs.ErrInvalid
	}
	return file, nil
}

// readHead returns the start of a regular file, or nothing.
func readHead(path string, size int64) []byte {
	file, err := openRegular(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return head
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func isELF(path string) bool { return string(readHead(path, int64(len(elf.ELFMAG)))) == elf.ELFMAG }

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
	return !within(part, prefix) && holdsHome(filepath.Dir(prefix)) && !withinAny(filepath.Dir(part), in.writable)
}

var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func (in *installation) addProgram(path string) {
	if in.seen[path] || !isExecutable(path) {
		return
	}
	in.seen[path] = true
	in.consult(path)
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
	file := filepath.Join(prefix, "pyvenv.cfg")
	settings := readHead(file, 64<<10)
	if len(settings) > 0 {
		in.consult(file)
	}
	for line := range strings.Lines(string(settings)) {
		if key, dir, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			for _, python := range []string{filepath.Join(strings.TrimSpace(dir), "python3"), filepath.Join(prefix, "bin", "python")} {
				if filepath.IsAbs(python) && strings.HasPrefix(filepath.Base(resolve(python)), "py") {
					in.addProgram(python)
				}
			}
		}
	}
}

// interpreterOf returns the program that a script's first line names, looking through env.
func (in *installation) interpreterOf(script string) string {
	const kernelLimit = 256
	line, _, _ := bytes.Cut(readHead(script, kernelLimit), []byte("\n"))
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
	opened, err := openRegular(path)
	if err != nil {
		return
	}
	defer opened.Close()
	file, err := elf.NewFile(opened)
	if err != nil {
		return
	}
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
	if isELF(path) {
		in.consult(path)
		in.grant(path)
		in.addLibraries(path, dirs)
	}
}
