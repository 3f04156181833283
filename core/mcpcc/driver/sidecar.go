package driver

import (
	"os"
	"slices"
	"strings"
)

// The files beside an object. One names its sources, a line each. The other is written only for
// a source that may hold an option table: its folder, language and flags, with a NUL between them.
const (
	SourcesSuffix = ".mcpcc-src"
	FlagsSuffix   = ".mcpcc-flags"
)

const maxSource = 32 << 20

// Unit is a source, and how to preprocess it.
type Unit struct {
	Source
	// Dir is where the compiler ran. Empty means here.
	Dir   string
	Flags []string
}

// MentionsParser reports whether a source may hold an option table.
func MentionsParser(path string) bool {
	text, _ := readRegular(path, maxSource)
	return strings.Contains(text, "getopt") || strings.Contains(text, "argp")
}

// WriteSidecars records where the objects of a -c step come from. It ignores failures, which
// must not stop a build.
func (s *Step) WriteSidecars() {
	if !s.compileOnly || !s.keepsOutput() {
		return
	}
	dir, _ := os.Getwd()
	for _, source := range s.Sources {
		path, ok := canonical(dir, source.Path)
		if !ok {
			continue
		}
		object := s.Output
		if object == "" {
			object = strings.TrimSuffix(baseName(source.Path), extension(source.Path)) + ".o"
		}
		replaceFile(object+SourcesSuffix, path+"\n")
		if MentionsParser(path) {
			replaceFile(object+FlagsSuffix, strings.Join(slices.Concat([]string{dir, source.Language}, s.Flags), "\x00"))
		}
	}
}

// replaceFile never writes through a link or into a FIFO that has the file's name.
func replaceFile(path, text string) {
	_ = os.Remove(path)
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		_, _ = file.WriteString(text)
		_ = file.Close()
	}
}

// ReadSidecars returns what was recorded for an object. Where no flags were, the step's own serve.
func (s *Step) ReadSidecars(object string) (units []Unit) {
	sources, _ := readRegular(object+SourcesSuffix, maxSource)
	for line := range strings.Lines(sources) {
		unit := s.Unit(strings.TrimRight(line, "\r\n"))
		recorded, _ := readRegular(object+FlagsSuffix, maxSource)
		if fields := strings.Split(recorded, "\x00"); len(fields) >= 2 {
			unit.Dir = fields[0]
			unit.Language = fields[1]
			unit.Flags = Compiler{}.Analyze(fields[2:]).Flags
		}
		units = append(units, unit)
	}
	return units
}

// Unit is a source as this step would compile it.
func (s *Step) Unit(path string) Unit {
	return Unit{Source: Source{path, LanguageOf(path)}, Flags: s.Flags}
}
