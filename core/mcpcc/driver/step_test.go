package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatLinksAProgram(t *testing.T) {
	for line, want := range map[string]bool{
		"a.c":                               true,
		"-v a.o -o x":                       true,
		"-lmain -o x":                       true,
		"-x c -":                            true,
		"-MD -MF -c a.c":                    true,
		"a.c -Xlinker -S -Wl,-E":            true,
		"a.c -dumpbase a -o conftests":      true,
		"a.c -shared-libgcc -static-pie":    true,
		"a.c -o /dev/null -o x":             true,
		"":                                  false,
		"-v":                                false,
		"-I include -o x":                   false,
		"a.c -c":                            false,
		"a.c --output=/dev/null":            false,
		"a.c -print-file-name=libc.so":      false,
		"a.o -Wl,-z,now,-shared":            false,
		"a.o -Xlinker -rpath -Xlinker a,-r": true,
		"a.o --for-linker=-shared":          false,
		"a.o -o x -Wl,-o,/dev/null":         false,
		"a.o -Xlinker -r":                   false,
		"-x c++-header a.cc -o a.pch":       false,
		"a.o -o conftest":                   false,
		"a.o -o cmTC_1a2b3":                 false,
		"b/meson-private/sanitycheckc.c":    false,
		"CompilerIdC/CMakeCCompilerId.c -":  false,
	} {
		if got := (Compiler{"gcc"}).Analyze(strings.Fields(line)).Links(); got != want {
			t.Errorf("%q: links is %v", line, got)
		}
	}
}

func TestOnlyFlagsThatWriteNothingAreKept(t *testing.T) {
	const line = "-D A -MD -MF a.d -Iinc -save-temps -isystem sys -Wp,-MD,b.d -std=c++17 -ftime-trace -c a.c -o a.o"
	step := Compiler{"/usr/bin/g++"}.Analyze(strings.Fields(line))
	if got := strings.Join(step.Flags, " "); got != "-D A -Iinc -isystem sys -std=c++17" {
		t.Error(got)
	}
	if !slices.Equal(step.Sources, []Source{{"a.c", "c++"}}) {
		t.Error(step.Sources)
	}
}

func TestResponseWords(t *testing.T) {
	for text, want := range map[string][]string{
		"a\r\n\tb ":                 {"a", "b"},
		`"a b"c 'd"e' f\ g "\"" ''`: {"a bc", `d"e`, "f g", `"`, ""},
		"\ufeff-c":                  {"-c"},
		"\xff\xfe-\x00c\x00":        {"-c"},
		"\xfe\xff\x00-\x00c":        {"-c"},
	} {
		if got := splitResponse(text); !slices.Equal(got, want) {
			t.Errorf("%q: %q", text, got)
		}
	}
}

func TestResponseFilesNestFourDeep(t *testing.T) {
	file := filepath.Join(t.TempDir(), "self")
	if err := os.WriteFile(file, []byte("x '@"+filepath.ToSlash(file)+"'"), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []string{"@absent", "x", "x", "x", "x", "@" + filepath.ToSlash(file)}
	if got := expandResponses([]string{"@absent", "@" + file}); !slices.Equal(got, want) {
		t.Error(got)
	}
}

// FuzzResponse checks that any words can be analysed, and survive being written out again.
func FuzzResponse(f *testing.F) {
	f.Add(`-o "a b" -x c - -Wl,-r 'c\'d' -I`)
	f.Add("\xff\xfe-\x00c\x00")
	f.Fuzz(func(t *testing.T, text string) {
		words := splitResponse(text)
		var quoted strings.Builder
		for _, word := range words {
			quoted.WriteString(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + "\"\n")
		}
		if again := splitResponse(quoted.String()); !slices.Equal(again, words) {
			t.Errorf("%q became %q", words, again)
		}
		Compiler{"gcc"}.Analyze(slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "@") }))
	})
}
