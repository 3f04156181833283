package extract

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// maxSearched bounds the files that one link looks through for the objects of its archives.
const maxSearched = 20_000

// member identifies an object in an archive, which records no folder.
type member struct {
	name string
	size int64
}

// archivedUnits lists the sources in the link's static libraries that may hold a table. Their
// objects are looked for under the working directory, each archive's folder, and its parent.
func (b *Build) archivedUnits() (units []driver.Unit) {
	wanted := map[member]bool{}
	here, _ := os.Getwd()
	roots := []string{here}
	var parents []string
	for _, archive := range b.archives() {
		for _, m := range membersOf(archive) {
			wanted[m] = true
		}
		dir, _ := filepath.Abs(filepath.Dir(archive))
		roots = append(roots, dir)
		parents = append(parents, filepath.Dir(dir))
	}
	if len(wanted) == 0 {
		return nil
	}
	searched := map[string]bool{}
	for _, root := range append(roots, parents...) {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error { // what cannot be read is not found
			switch {
			case len(searched) > maxSearched:
				return fs.SkipAll
			case entry == nil || entry.IsDir() && (searched[path] || entry.Name() == ".git"):
				return fs.SkipDir
			}
			searched[path] = true
			if object, found := strings.CutSuffix(path, driver.FlagsSuffix); found {
				if info, err := os.Stat(object); err == nil && wanted[member{info.Name(), info.Size()}] {
					units = append(units, b.Step.ReadSidecars(object)...)
				}
			}
			return nil
		})
	}
	return promising(units)
}

// archives leaves out the system's libraries, which no -L names.
func (b *Build) archives() []string {
	isOther := func(path string) bool { return filepath.Ext(path) != ".a" }
	archives := slices.DeleteFunc(slices.Clone(b.Step.Inputs), isOther)
	for _, library := range b.Step.Libraries {
		name, exact := strings.CutPrefix(library, ":")
		if !exact {
			name = "lib" + library + ".a"
		}
		for _, dir := range b.Step.LibraryDirs {
			if path := filepath.Join(dir, name); driver.IsFile(path) {
				archives = append(archives, path)
				break
			}
		}
	}
	return archives
}

// membersOf reads the headers of a GNU archive, thin or not, as far as they make sense.
func membersOf(path string) (members []member) {
	file, err := paths.OpenRegular(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	read := func(offset, length int64) string {
		data, _ := io.ReadAll(io.NewSectionReader(file, offset, length))
		return string(data)
	}
	const magicSize, headerSize = 8, 60
	magic := read(0, magicSize)
	longNames := ""
	for offset := int64(magicSize); magic == "!<arch>\n" || magic == "!<thin>\n"; {
		header := read(offset, headerSize)
		offset += headerSize
		if len(header) < headerSize {
			break
		}
		size, err := strconv.ParseInt(strings.TrimSpace(header[48:58]), 10, 64)
		if err != nil || size < 0 {
			break
		}
		name := strings.TrimSpace(header[:16])
		isIndex := name == "/" || name == "//" || name == "/SYM64/"
		if name == "//" {
			longNames = read(offset, size)
		} else if at, err := strconv.Atoi(strings.TrimPrefix(name, "/")); err == nil && at >= 0 && at < len(longNames) {
			name, _, _ = strings.Cut(longNames[at:], "\n")
		}
		if !isIndex {
			members = append(members, member{filepath.Base(name), size})
		}
		if isIndex || magic == "!<arch>\n" {
			offset += size + size%2
		}
	}
	return members
}
