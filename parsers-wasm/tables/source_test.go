package main

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func TestSources(t *testing.T) {
	for _, compiler := range []string{"cc", "clang"} {
		for _, path := range fixtures(t, "*.c*") {
			t.Run(compiler+" "+path, func(t *testing.T) {
				check(t, fromSource(preprocess(t, compiler, path)), header(t, path, "want"), 0.8)
			})
		}
	}
}

func TestArgpTexts(t *testing.T) {
	const path = "testdata/argp.c"
	alias := spec.Option{
		Names: []string{"--out"}, Value: spec.RequiredValue, Join: spec.JoinEither,
		Argument: spec.Argument{Placeholder: "FILE", Description: "Write to FILE"},
	}
	for _, reply := range []sdk.Reply{fromSource(preprocess(t, "cc", path)), fromELF(compile(t, "cc", path))} {
		c := reply.Command
		if c.Summary != "Copy things." || c.Usage != "SOURCE..." || len(c.Options) < 3 ||
			c.Options[0].Description != `Say "more"` || !reflect.DeepEqual(c.Options[2], alias) {
			t.Errorf("%+v", c)
		}
	}
}

var snippets = []struct{ name, source, want string }{
	{"exported", `const struct option all[] = {{"a", 1, 0, 'a'}, {0}};`, "getopt_long --a="},
	{"exported argp rows", `struct argp_option all[] = {{"a", 'a'}, {0}};`, "argp -a,--a"},
	{"two exported", `struct option a[] = {{"a"}, {0}}, b[] = {{"b"}, {0}};`, "nothing"},
	{"not exported", `static struct option all[] = {{"a", 1, 0, 'a'}, {0}};`, "nothing"},
	{"another type", `struct word all[] = {{"a", 1, 0, 'a'}, {0}};`, "nothing"},
	{"another struct option", `struct option { char *word; int a; int *b; int c; };
		struct option all[] = {{"a", 1}, {0}};`, "nothing"},
	{"pjlib", `int parse(int n, char **v) {
		enum { LOG = 127 }; struct pj_getopt_option all[] = {{"log", required_argument, 0, LOG}, {((void *)0)}};
		return pj_getopt_long(n, v, "", all, 0); }`, "getopt_long --log="},
	{"unknown arity", `struct option all[] = {{"a", WHO_KNOWS}, {"b", 0, __null, EOF_KEY}, {0}};`, "getopt_long --b"},
	{"gettext and assigned members", `int main(int n, char **v) {
		struct argp_option all[] = {{"a", 1, dcgettext(((void *)0), "N", 5), 1, gettext("Doc")}, {0}};
		struct argp p = {0}; p.options = all; return argp_parse(&p, n, v, 0, 0, 0); }`, "argp --a[=]"},
	{"compound literal", `int main(int n, char **v) {
		return getopt_long(n, v, "a", (struct option[]){{"a", 0, 0, 97}, {0}}, 0); }`, "getopt_long -a,--a"},
	{"shadowed", `static struct option all[] = {{"outer"}, {0}};
		int main(int n, char **v) { struct option *all = build(); return getopt_long(n, v, "", all, 0); }`, "nothing"},
	{"first pass", `static struct option early[] = {{"config", 1}, {0}}, all[] = {{"config", 1}, {"b"}, {0}};
		int main(int n, char **v) { getopt_long(n, v, "", early, 0); return getopt_long(n, v, "", all, 0); }`,
		"getopt_long --config= --b"},
	{"two modes", `static struct option few[] = {{"help"}, {0}}, all[] = {{"help"}, {"b"}, {0}};
		int main(int n, char **v) { return mode ? getopt_long(n, v, "", few, 0) : getopt_long(n, v, "", all, 0); }`,
		"nothing"},
	{"rivals", `static int a(int n, char **v) { return getopt(n, v, "a"); }
		static int b(int n, char **v) { return getopt(n, v, "b"); }
		int main(int n, char **v) { return v[1][0] ? a(n, v) : b(n, v); }`, "nothing"},
	{"dispatch table", `static int a(int n, char **v) { return getopt(n, v, "a"); }
		struct command all[] = {{"a", a}};`, "nothing"},
	{"method", `int main(int n, char **v) { return parser.getopt(n, v, "a"); }`, "nothing"},
	{"cut short", `struct option all[] = {{"a", 1, 0, 'a'},`, "nothing"},
}

func TestSnippets(t *testing.T) {
	for _, s := range snippets {
		t.Run(s.name, func(t *testing.T) { check(t, fromSource(s.source), s.want, 0.8) })
	}
}

func TestTableInAnotherFile(t *testing.T) {
	const source = `extern struct option all[]; int main(int n, char **v) { return getopt_long(n, v, "a", all, 0); }`
	check(t, fromSource(source), "getopt_long -a", 0.5)
}

func TestRepetitiveSourcesEndSoon(t *testing.T) {
	const n = 50_000
	for _, source := range []string{
		"struct option a[] = {{\"a\"," + strings.Repeat("(", n) + "1" + strings.Repeat(")", n) + "}};",
		"void f() { int a; " + strings.Repeat("a = ", n) + "1; }",
		"void f(char **v) {" + strings.Repeat("f(v);", n) + `getopt(1, v, "a"); }`,
		strings.Repeat("struct a {} ", n),
		`struct argp_child c[] = {` + strings.Repeat("{&p},", n) + `}; struct argp p = {.children = c};`,
	} {
		start := time.Now()
		fromSource(source)
		if time.Since(start) > 10*time.Second {
			t.Errorf("%.40s took %v", source, time.Since(start))
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, s := range snippets {
		f.Add(s.source)
	}
	for _, path := range fixtures(f, "*.c*") {
		f.Add(string(read(f, path)))
	}
	f.Fuzz(func(_ *testing.T, source string) { fromSource(source) })
}
