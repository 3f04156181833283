package installed

import (
	"bytes"
	"debug/elf"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// addLibraries grants the loader and each shared library that an ELF file finds through its own
// search path.
func (in *installation) addLibraries(path string, inherited []string) {
	opened, err := paths.OpenRegular(path)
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
	dirs := slices.Concat(inherited, filepath.SplitList(in.env.Get("LD_LIBRARY_PATH")))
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
	if !filepath.IsAbs(path) || in.seen[path] || paths.WithinAny(paths.Resolve(path), SystemDirs()) {
		return
	}
	in.seen[path] = true
	if isELF(path) {
		in.consult(path)
		in.grant(path)
		in.addLibraries(path, dirs)
	}
}
