package discover

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	// maxManual is the size of the largest manual that is read, unpacked and with all that it includes.
	maxManual = 4 << 20
	// maxIncludes bounds the .so lines of one manual, at all levels together.
	maxIncludes = 64
)

var (
	systemPrefixes = []string{"/usr/local", "/usr"}
	// commandSections are those of the manual that describe commands, and not files or concepts.
	commandSections = []string{"1", "8", "6"}
)

// shelf is the manuals of one program, which all come from one installation.
type shelf struct {
	// root holds the sections' folders.
	root string
	// files maps a name such as "git-log" to its file.
	files map[string]string
	// searched lists the folders that were looked in.
	searched []string
	policy   sandbox.Policy
}

// findShelf returns the manuals of the program at path, from the first place that has any.
func findShelf(path string, policy sandbox.Policy) shelf {
	s := shelf{files: map[string]string{}, policy: policy}
	for _, prefix := range manualPrefixes(path) {
		for _, root := range []string{filepath.Join(prefix, "share", "man"), filepath.Join(prefix, "man")} {
			s.root = root
			for _, section := range commandSections {
				s.addSection(section, NameOf(path))
			}
			if len(s.files) > 0 {
				return s
			}
		}
	}
	return s
}

// manualPrefixes lists the installations that may hold a program's manuals: its own, then the system's.
// If the system has another program of that name, the system's manuals are that one's.
func manualPrefixes(path string) []string {
	resolved := paths.Resolve(path)
	var prefixes []string
	for _, program := range []string{resolved, path} {
		dir := filepath.Dir(program)
		if name := filepath.Base(dir); name == "bin" || name == "sbin" {
			prefixes = append(prefixes, filepath.Dir(dir))
		}
	}
	for _, prefix := range systemPrefixes {
		isAnother := func(dir string) bool {
			namesake := filepath.Join(prefix, dir, filepath.Base(path))
			return paths.Exists(namesake) && paths.Resolve(namesake) != resolved
		}
		if !slices.Contains(prefixes, prefix) && !isAnother("bin") && !isAnother("sbin") {
			prefixes = append(prefixes, prefix)
		}
	}
	return slices.Compact(prefixes)
}

func (s *shelf) addSection(section, program string) {
	dir := filepath.Join(s.root, "man"+section)
	if !s.mayRead(dir) {
		return
	}
	s.searched = append(s.searched, dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		file := strings.TrimSuffix(entry.Name(), ".gz")
		extension := filepath.Ext(file)
		name := strings.TrimSuffix(file, extension)
		rest, related := strings.CutPrefix(name, program)
		if !related || rest != "" && rest[0] != '-' && rest[0] != '_' || s.files[name] != "" {
			continue
		}
		// Section 1p describes the standard's command, not the installed one.
		if strings.HasPrefix(extension, "."+section) && extension != ".1p" && extension != ".1posix" {
			s.files[name] = filepath.Join(dir, entry.Name())
		}
	}
}

// mayRead reports whether a path is neither denied nor one whose content a call could have chosen.
func (s shelf) mayRead(path string) bool {
	writable := s.policy.Untrusted
	resolved, err := paths.ResolveChecked(path, writable)
	return err == nil && !paths.WithinAny(resolved, writable) && !s.policy.Denies(resolved)
}

// file returns the manual of the command that some words name, or "".
func (s shelf) file(words []string) string {
	for _, separator := range []string{"-", "_"} {
		if file := s.files[strings.Join(words, separator)]; file != "" && s.mayRead(file) {
			return file
		}
	}
	return ""
}

// below returns, in order, each word that makes the name of a manual when it is added to words.
func (s shelf) below(words []string) []string {
	dashed := strings.Join(words, "-") + "-"
	underscored := strings.Join(words, "_") + "_"
	var found []string
	for name := range s.files {
		if word, ok := strings.CutPrefix(name, dashed); ok {
			found = append(found, word)
		} else if word, ok := strings.CutPrefix(name, underscored); ok && !strings.Contains(word, "_") {
			found = append(found, word)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// manualText puts a manual together from its files.
type manualText struct {
	shelf
	text  []byte
	files []string
}

// add appends a file, with the files that its .so lines name in their place.
func (m *manualText) add(file string) error {
	m.files = append(m.files, file)
	if len(m.files) > 1+maxIncludes {
		return fmt.Errorf("it includes more than the limit of %d files", maxIncludes)
	}
	data, err := unpack(file, maxManual+1)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(data)) {
		name, includes := strings.CutPrefix(line, ".so ")
		if len(m.text)+len(line) > maxManual || len(data) > maxManual {
			return fmt.Errorf("it is larger than the limit of %d MiB", maxManual>>20)
		}
		if !includes {
			m.text = append(m.text, line...)
			continue
		}
		included := m.included(strings.TrimSpace(name), file)
		if included == "" {
			continue
		}
		if err := m.add(included); err != nil {
			return err
		}
		m.text = append(m.text, '\n')
	}
	return nil
}

// included returns the file that a .so line names, or "" if there is none among the manuals.
func (s shelf) included(name, from string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	for _, dir := range []string{s.root, filepath.Dir(from)} {
		for _, suffix := range []string{"", ".gz"} {
			if file := filepath.Join(dir, name+suffix); paths.Exists(file) && s.mayRead(file) {
				return file
			}
		}
	}
	return ""
}

// unpack returns up to limit bytes from the start of a file, which may be gzipped.
func unpack(path string, limit int64) ([]byte, error) {
	file, err := paths.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		content, err = gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
	}
	return io.ReadAll(io.LimitReader(content, limit))
}
