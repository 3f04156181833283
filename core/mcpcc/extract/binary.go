// Package extract learns a compiled program's options: from its tables, its sources and its help.
//
// Plugins do all the parsing, and the program is run only for its help, in a sandbox. What cannot be
// read goes to a Report and leaves the table smaller: a wrong option is worse than a missing one.
package extract

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// maxImage is the most of a program that plugins are given, not counting debugging information.
const maxImage = 64 << 20

// ErrNotELF is the case of programs for other systems, and so no fault.
var ErrNotELF = errors.New("it is not an ELF file")

// Binary is an ELF file whose parts all lie within it.
type Binary struct {
	Path string
	elf  *elf.File
	file *os.File
}

// Open reads a program's headers.
func Open(path string) (*Binary, error) {
	file, err := paths.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	b := &Binary{Path: path, file: file}
	info, err := file.Stat()
	if err != nil {
		b.Close()
		return nil, err
	}
	if err := b.parse(uint64(info.Size())); err != nil {
		b.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

// Close closes the file.
func (b *Binary) Close() { b.file.Close() }

func (b *Binary) parse(size uint64) (err error) {
	const damaged = "the ELF file is truncated or damaged"
	defer func() {
		if recover() != nil { // debug/elf is not hardened
			err = errors.New(damaged)
		}
	}()
	magic := make([]byte, len(elf.ELFMAG))
	if _, err := b.file.ReadAt(magic, 0); err != nil || string(magic) != elf.ELFMAG {
		return ErrNotELF
	}
	b.elf, err = elf.NewFile(b.file)
	if err != nil {
		return fmt.Errorf("%s (%w)", damaged, err)
	}
	outside := func(offset, length uint64) bool { return length > size || offset > size-length }
	for _, segment := range b.elf.Progs {
		if outside(segment.Off, segment.Filesz) {
			return errors.New(damaged + " (a segment runs past its end)")
		}
	}
	for _, section := range b.elf.Sections {
		if section.Type != elf.SHT_NOBITS && outside(section.Offset, section.FileSize) {
			return errors.New(damaged + " (a section runs past its end)")
		}
	}
	return nil
}

// Section returns the contents of the sections of a name, with a NUL after each.
func (b *Binary) Section(name string, limit int64) ([]byte, error) {
	var data bytes.Buffer
	for _, section := range b.elf.Sections {
		if section.Name != name || section.Type == elf.SHT_NOBITS {
			continue
		}
		if _, err := io.Copy(&data, io.LimitReader(section.Open(), limit)); err != nil {
			return nil, fmt.Errorf("reading the section %s: %w", name, err)
		}
		data.WriteByte(0)
		if int64(data.Len()) > limit {
			return nil, fmt.Errorf("the section %s is larger than the limit of %d MiB", name, limit>>20)
		}
	}
	return data.Bytes(), nil
}

// isNative reports whether the program is for this machine's processor.
func (b *Binary) isNative() bool {
	machines := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}
	return b.elf.Machine == machines[runtime.GOARCH] && b.elf.Class == elf.ELFCLASS64
}

// headerLayout holds the offsets of the few header fields that image rewrites.
type headerLayout struct {
	word, headerSize, sectionTable, sectionSize, sectionOffset int
}

var layouts = map[elf.Class]headerLayout{
	elf.ELFCLASS32: {word: 4, headerSize: 52, sectionTable: 32, sectionSize: 40, sectionOffset: 16},
	elf.ELFCLASS64: {word: 8, headerSize: 64, sectionTable: 40, sectionSize: 64, sectionOffset: 24},
}

// image returns the program as a valid ELF file whose debugging sections are empty. What is
// loaded stays in place, and the other sections close up behind it.
func (b *Binary) image() ([]byte, error) {
	layout := layouts[b.elf.Class]
	order := b.elf.ByteOrder
	var image []byte
	var err error
	add := func(offset, length uint64) (at uint64) {
		image = append(image, make([]byte, -len(image)&7)...)
		at = uint64(len(image))
		if err == nil && at+length > maxImage {
			err = fmt.Errorf("%s is larger than the limit of %d MiB, without its debugging information", b.Path, maxImage>>20)
		}
		if err == nil {
			image = append(image, make([]byte, length)...)
			_, err = b.file.ReadAt(image[at:], int64(offset))
		}
		return at
	}
	put := func(at int, value uint64) {
		if layout.word == 4 {
			order.PutUint32(image[at:], uint32(value))
		} else {
			order.PutUint64(image[at:], value)
		}
	}
	loaded := uint64(layout.headerSize)
	for _, segment := range b.elf.Progs {
		loaded = max(loaded, segment.Off+segment.Filesz)
	}
	add(0, loaded)
	if err != nil {
		return nil, err
	}
	oldTable := uint64(order.Uint32(image[layout.sectionTable:]))
	if layout.word == 8 {
		oldTable = order.Uint64(image[layout.sectionTable:])
	}
	if len(b.elf.Sections) == 0 {
		return image, nil
	}
	table := add(oldTable, uint64(len(b.elf.Sections)*layout.sectionSize))
	put(layout.sectionTable, table)
	for i := 0; i < len(b.elf.Sections) && err == nil; i++ {
		section := b.elf.Sections[i]
		offsetField := int(table) + i*layout.sectionSize + layout.sectionOffset
		switch {
		case strings.HasPrefix(section.Name, ".debug") || strings.HasPrefix(section.Name, ".zdebug"):
			clear(image[offsetField-layout.sectionOffset:][:layout.sectionSize])
		case section.Type != elf.SHT_NOBITS && section.Offset+section.FileSize > loaded:
			put(offsetField, add(section.Offset, section.FileSize))
		}
	}
	return image, err
}
