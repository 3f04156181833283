package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func checkBuilds(t *testing.T, pattern string, commands ...string) {
	for _, command := range commands {
		for _, path := range fixtures(t, pattern) {
			t.Run(command+" "+path, func(t *testing.T) {
				t.Parallel()
				want := header(t, path, "want")
				confidence := 0.9
				if partial := header(t, path, "partial"); partial != "" {
					want = partial
					confidence = 0.5
				}
				check(t, fromELF(compile(t, command, path)), want, confidence)
			})
		}
	}
}

func TestBuilds(t *testing.T) {
	checkBuilds(t, "*.c",
		"cc -O0", "cc -O2 -s", "cc -Os -fno-pie -no-pie", "cc -O2 -static", "cc -O2 -static -s", "cc -O2 -flto",
		"cc -O2 -fno-plt -s -fno-asynchronous-unwind-tables",
		"cc -O3 -fstack-protector-all", "clang -O0 -s", "clang -O2", "clang -O2 -flto -fuse-ld=lld -s")
	checkBuilds(t, "*.cc", "c++ -O1", "clang++ -O2 -s")
	// More command lines, one a line, for cross compilers and rarer tools.
	checkBuilds(t, "*.c", strings.FieldsFunc(os.Getenv("TABLES_COMPILERS"), func(r rune) bool { return r == '\n' })...)
}

func TestARM64(t *testing.T) {
	const path = "testdata/freestanding/arm64.c"
	for _, flags := range []string{"-O0", "-O2", "-O2 -fpie -static-pie"} {
		t.Run(flags, func(t *testing.T) {
			data := compile(t, "clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib "+flags, path)
			check(t, fromELF(data), header(t, path, "want"), 0.9)
		})
	}
}

func TestInstalledPrograms(t *testing.T) {
	documented := regexp.MustCompile(`(?m)^ {1,8}(?:-\w(?: \w+)?, )?(--[a-z][a-z0-9-]*)`)
	for _, name := range []string{"ls", "sort", "cp", "date", "grep", "sed", "tar"} {
		t.Run(name, func(t *testing.T) {
			path := needProgram(t, name)
			cmd := exec.CommandContext(t.Context(), path, "--help")
			cmd.Env = []string{"LC_ALL=C"}
			help, _ := cmd.Output()
			if !bytes.Contains(help, []byte("GNU")) {
				t.Skip("not the GNU program")
			}
			reply := fromELF(read(t, path))
			var names []string
			if reply.Format == "argp" {
				names = []string{"--help", "--usage", "--version"}
			}
			for _, option := range reply.Command.Options {
				names = append(names, option.Names...)
			}
			for _, match := range documented.FindAllSubmatch(help, -1) {
				if !slices.Contains(names, string(match[1])) {
					t.Errorf("%s is missing", match[1])
				}
			}
			if reply.Confidence != 0.9 {
				t.Errorf("confidence %v", reply.Confidence)
			}
		})
	}
}

func TestProgramsWithTheirOwnParsers(t *testing.T) {
	for _, name := range []string{"git", "curl"} {
		t.Run(name, func(t *testing.T) { check(t, fromELF(read(t, needProgram(t, name))), "nothing", 0) })
	}
}

func TestCutPrograms(t *testing.T) {
	const path = "testdata/long.c"
	data := compile(t, "cc -O2 -g", path)
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	loaded := 0
	for _, segment := range file.Progs {
		loaded = max(loaded, int(segment.Off+segment.Filesz))
	}
	for size := range loaded {
		check(t, fromELF(data[:size]), "nothing", 0)
	}
	for size := loaded; size <= len(data); size += 97 {
		check(t, fromELF(data[:size]), header(t, path, "want"), 0.9)
	}
	binary.LittleEndian.PutUint16(data[18:], uint16(elf.EM_RISCV))
	check(t, fromELF(data), "nothing", 0)
}

// FuzzELF writes a few bytes over a real program: the fuzzer gets nowhere with whole files as inputs.
func FuzzELF(f *testing.F) {
	const small = " -Wl,-z,noseparate-code,-z,norelro"
	programs := [][]byte{
		compile(f, "cc -O2 -s"+small, "testdata/long.c"),
		compile(f, "cc -O0"+small, "testdata/wrapper.c"),
		compile(f, "cc -O2 -s"+small, "testdata/argp.c"),
		compile(f, "clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib", "testdata/freestanding/arm64.c"),
	}
	for i := range programs {
		f.Add(uint8(i), []byte("\x20\x00\xff\x00\x06\xe8"))
	}
	f.Fuzz(func(_ *testing.T, which uint8, edits []byte) {
		fromELF(edits)
		data := slices.Clone(programs[int(which)%len(programs)])
		for ; len(edits) >= 3; edits = edits[3:] {
			data[int(binary.LittleEndian.Uint16(edits))%len(data)] = edits[2]
		}
		fromELF(data)
	})
}
