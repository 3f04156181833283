package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

// sample is a generated program, and the options that it accepts.
type sample struct{ source, want string }

var samples = rapid.Custom(func(t *rapid.T) sample {
	names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-z][a-z0-9-]{0,10}`), 1, 20, rapid.ID).Draw(t, "names")
	letters := rapid.Permutation([]byte("abcdefghijklmnopqrXYZ012")).Draw(t, "letters")
	argp := rapid.Bool().Draw(t, "argp")
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "spelling") }
	var enums, rows, optstring, want strings.Builder
	for i, name := range names {
		arity := rapid.IntRange(0, 2).Draw(t, "arity")
		key := 256 + i
		want.WriteString(" ")
		if rapid.Bool().Draw(t, "short") {
			key = int(letters[i])
			fmt.Fprintf(&optstring, "%c%s", key, "::"[:arity])
			fmt.Fprintf(&want, "-%c,", key)
		}
		want.WriteString("--" + name + []string{"", "=", "[=]"}[arity])
		fmt.Fprintf(&enums, "BEFORE%d = %d, KEY%[1]d, ", i, key-1)
		cut := rapid.IntRange(0, len(name)).Draw(t, "cut")
		text := pick(`"`+name+`"`, fmt.Sprintf("%q\n# 7 \"x.c\"\n%q", name[:cut], name[cut:]), `((const char *)"`+name+`")`)
		value := pick(fmt.Sprint("KEY", i), fmt.Sprintf("%#xu", key), fmt.Sprintf("(%d << 1 | %d)", key/2, key%2))
		if argp {
			form := pick("{%s, %s, %s, %d},\n", "{.flags = %[4]d, .name = %[1]s, %[2]s, .arg = %[3]s},\n")
			fmt.Fprintf(&rows, form, text, value, []string{"((void *)0)", `"N"`, `"N"`}[arity], arity/2)
		} else {
			form := pick("{%s, %d, ((void *)0), %s},\n", "{.val = %[3]s, .name = %[1]s, %[2]d},\n")
			fmt.Fprintf(&rows, form, text, arity, value)
		}
	}
	format := "getopt_long"
	tag := "option"
	parser := ""
	call := fmt.Sprintf("getopt_long(argc, argv, %q, all, 0)", &optstring)
	if argp {
		format = "argp"
		tag = "argp_option"
		parser = "static struct argp p = {all};"
		call = "argp_parse(&p, argc, argv, 0, 0, 0)"
	}
	table := fmt.Sprintf("enum {%s};\nstatic const struct %s all[] = {\n%s{0}};\n%s\n", &enums, tag, &rows, parser)
	layout := pick(
		"%sint main(int argc, char **argv) { return %s; }\n",
		"int main(int argc, char **argv) {\n%sreturn %s; }\n",
	)
	return sample{fmt.Sprintf(layout, table, call), format + want.String()}
})

func TestGeneratedSources(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := samples.Draw(t, "sample")
		if got := brief(fromSource(s.source)); got != s.want {
			t.Fatalf("got  %s\nwant %s\n%s", got, s.want, s.source)
		}
	})
}

// A compiler is too slow for hundreds of samples, so this takes a fixed few.
func TestGeneratedPrograms(t *testing.T) {
	for seed := range 12 {
		s := samples.Example(seed)
		path := filepath.Join(t.TempDir(), "sample.c")
		if err := os.WriteFile(path, []byte("#include <argp.h>\n#include <getopt.h>\n"+s.source), 0o600); err != nil {
			t.Fatal(err)
		}
		check(t, fromELF(compile(t, fmt.Sprint("cc -s -O", seed%4), path)), s.want, 0.9)
	}
}
