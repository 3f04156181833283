package extract

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
)

// smallELF is a big-endian 32-bit file, which no test that compiles would meet.
func smallELF() []byte {
	const names, debugSize = "\x00.debug_info\x00.mcpcc\x00.shstrtab\x00", 500
	const debugAt, recordAt, namesAt = 52, 52 + debugSize, 52 + debugSize + 4
	var file bytes.Buffer
	for _, part := range []any{
		elf.Header32{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 2, 1}, Version: 1, Ehsize: 52,
			Shoff: uint32(namesAt + len(names)), Shentsize: 40, Shnum: 4, Shstrndx: 3,
		},
		make([]byte, debugSize), []byte("kept"), []byte(names),
		[]elf.Section32{
			{},
			{Name: 1, Type: uint32(elf.SHT_PROGBITS), Off: debugAt, Size: debugSize},
			{Name: 13, Type: uint32(elf.SHT_PROGBITS), Off: recordAt, Size: 4},
			{Name: 20, Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: uint32(len(names))},
		},
	} {
		_ = binary.Write(&file, binary.BigEndian, part)
	}
	return file.Bytes()
}

func open(t *testing.T, data []byte) (*Binary, error) {
	path := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	b, err := Open(path)
	if err == nil {
		t.Cleanup(b.Close)
	}
	return b, err
}

func TestImageIsTheSameProgramWithoutDebugging(t *testing.T) {
	whole, err := open(t, smallELF())
	if err != nil || whole.isNative() {
		t.Fatal("it must open, as a foreign program:", err)
	}
	image, err := whole.image()
	if err != nil || len(image) > 300 {
		t.Fatalf("%d bytes, %v", len(image), err)
	}
	cut, err := open(t, image)
	if err != nil {
		t.Fatal(err)
	}
	if section, err := cut.Section(".mcpcc", 100); string(section) != "kept\x00" {
		t.Errorf("%q, %v", section, err)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	data := smallELF()
	for size := 0; size < len(data); size += 7 {
		if _, err := open(t, data[:size]); err == nil {
			t.Errorf("%d bytes were accepted", size)
		}
	}
}

func FuzzBinary(f *testing.F) {
	f.Add(smallELF())
	f.Fuzz(func(t *testing.T, data []byte) {
		if b, err := open(t, data); err == nil {
			image, _ := b.image()
			section, _ := b.Section(".mcpcc", 1000)
			if len(image) > maxImage+8 || len(section) > 1000 {
				t.Errorf("past the limits: %d, %d", len(image), len(section))
			}
		}
	})
}
