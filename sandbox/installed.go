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

// layout is a kind of installation outside the system folders. Where every marker exists under
// the parent of a program's folder, the listed parts of that parent belong to the program.
type layout struct {
	markers, parts []string
}

// withSettings adds the harmless files of /etc to the parts of an installation that has an etc of its own, under root.
func withSettings(root string, parts ...string) []string {
	for _, file := range harmlessFiles {
		if strings.HasPrefix(file, "/etc/") {
			parts = append(parts, root+file)
		}
	}
	return parts
}

var layouts = []layout{
	// A Python virtual environment.
	{[]string{"pyvenv.cfg"}, []string{"pyvenv.cfg", "bin", "lib", "lib64"}},
	// A conda environment.
	{[]string{"conda-meta"}, withSettings(".", "bin", "sbin", "lib", "lib64", "libexec", "include", "share", "man", "fonts", "ssl", "*-conda-*")},
	// A version manager: pyenv, rbenv, nodenv; asdf, mise.
	{[]string{"shims", "versions"}, []string{"shims", "versions", "version", "bin", "libexec", "plugins", "*env.d"}},
	{[]string{"shims", "installs"}, []string{"shims", "installs", "bin", "lib", "plugins", "../.tool-versions"}},
	// One version under such a manager.
	{[]string{"../../shims", "../../versions"}, []string{"bin", "lib", "libexec", "include", "share"}},
	// Rustup's proxies. The credentials beside them stay out.
	{[]string{"bin/rustup"}, []string{"bin", "../.rustup/toolchains", "../.rustup/settings.toml"}},
	// A Rust toolchain, a Go toolchain, a JDK.
	{[]string{"lib/rustlib"}, []string{"bin", "lib", "libexec"}},
	{[]string{"VERSION", "pkg/tool"}, []string{"VERSION", "go.env", "bin", "lib", "pkg", "src"}},
	{[]string{"release", "lib/modules"}, []string{"release", "bin", "conf", "lib"}},
	// A Homebrew keg.
	{[]string{"INSTALL_RECEIPT.json"}, withSettings("../../..", "../../../Cellar")},
}

// languageLibraries names, by the start of an interpreter's name, where it keeps libraries under
// its own prefix or that of a script that it runs, such as ~/.local.
var languageLibraries = map[string][]string{
	"python": {"lib/python[23]*", "lib64/python[23]*"},
	"node":   {"lib/node_modules"},
	"perl":   {"lib/perl5"},
	"ruby":   {"lib/ruby", "gems", "specifications", "extensions"},
}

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

func (in *installation) grantUnder(prefix string, patterns []string) {
	for _, pattern := range patterns {
		base := filepath.Join(prefix, filepath.Dir(pattern))
		matches, _ := filepath.Glob(filepath.Join(globQuoter.Replace(base), filepath.Base(pattern)))
		for _, match := range matches {
			// Where calls can write, a link out of the installation may be their doing.
			if !in.policy.Writes(filepath.Dir(match)) || within(resolve(match), prefix) {
				in.grant(match)
			}
		}
	}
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
	dir := filepath.Dir(path)
	if !slices.Contains([]string{"bin", "sbin", "shims"}, filepath.Base(dir)) {
		return
	}
	prefix := filepath.Dir(dir)
	for _, layout := range layouts {
		if !slices.ContainsFunc(layout.markers, func(marker string) bool { return !exists(filepath.Join(prefix, marker)) }) {
			in.grantUnder(prefix, layout.parts)
		}
	}
	for name, parts := range languageLibraries {
		if strings.HasPrefix(language, name) {
			in.grantUnder(prefix, parts)
		}
	}
	own := globQuoter.Replace(filepath.Base(path))
	in.grantUnder(prefix, []string{"lib/" + own, "libexec/" + own})
	// In ~/.local/share a program's folder holds the user's data, not the program's.
	if filepath.Base(prefix) != ".local" && !holdsHome(prefix) {
		in.grantUnder(prefix, []string{"share/" + own})
	}
	in.addBasePython(prefix)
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
