package mcpcc

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/bundle"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/extract"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// program is a bundle in the making: extraction starts it, and annotations and descriptions amend it.
type program struct {
	name string
	// structured is nil where nothing is known of the options.
	structured, raw *toolDraft
}

type toolDraft struct {
	name, title string
	description text
	// inputs are the properties that are not flags.
	flags, inputs []*param
	exec          bundle.Exec
}

type param struct {
	// origin is the name from which key was made fit for clients.
	key, origin                string
	long, short                string
	arity                      spec.Arity
	kind                       valueType
	attached, repeat, required bool
	description                text
	// fromHelp is set for a flag that only the help vouches for.
	fromHelp bool
}

// valueType is a type of JSON Schema.
type valueType string

const (
	booleanType valueType = "boolean"
	stringType  valueType = "string"
	integerType valueType = "integer"
	numberType  valueType = "number"
)

// text is a description. One that the program's author wrote for the purpose is fixed.
type text struct {
	words string
	fixed bool
}

func (t *text) fix(words string) {
	if words != "" {
		*t = text{words, true}
	}
}

func (t *text) suggest(words string) {
	if words != "" && !t.fixed {
		t.words = words
	}
}

// toolName is the name of the structured tool for a program's path.
func toolName(path string) string {
	const longest = 120
	name := strings.Map(func(r rune) rune {
		if r == '.' {
			return r
		}
		return rune(argv.Name(string(r))[0])
	}, filepath.Base(path))
	// A reader knows the raw tool by its name alone.
	if stem, clashes := strings.CutSuffix(name[:min(len(name), longest)], bundle.RawSuffix); clashes {
		return stem + "_run_raw"
	}
	return name[:min(len(name), longest)]
}

// newProgram starts from what was extracted.
func newProgram(name string, found extract.Table) *program {
	command := found.Command
	p := &program{name: name}
	p.raw = newTool(name+bundle.RawSuffix, "Run "+name+" with a list of arguments, and optional standard input.")
	p.raw.inputs = []*param{
		{
			key:         bundle.ArgvKey,
			kind:        stringType,
			repeat:      true,
			required:    true,
			description: text{words: "The arguments, one an item, without the program's name."},
		},
		stdinParam(),
	}
	if len(command.Options) == 0 {
		return p
	}
	describe := (*text).suggest
	if found.Authored {
		describe = (*text).fix
	}
	p.structured = newStructured(name)
	describe(&p.structured.description, command.Summary)
	if found.OnlyHelp {
		p.structured.inputs = append(p.structured.inputs, stdinParam())
	}
	seen := map[string]bool{}
	for _, option := range command.Options {
		for _, flag := range flagsOf(option) {
			if spelling := flag.spelling(); !seen[spelling] {
				seen[spelling] = true
				flag.fromHelp = found.OnlyHelp
				if spelling != option.Negation {
					describe(&flag.description, option.Description)
				}
				p.structured.addFlag(strings.TrimLeft(spelling, "-"), flag)
			}
		}
	}
	return p
}

func stdinParam() *param {
	return &param{key: argv.StdinKey, kind: stringType, description: text{words: "Text for standard input."}}
}

func newTool(name, description string) *toolDraft {
	limits := bundle.Exec{
		MaxStderrBytes: new(uint64(bundle.DefaultMaxBytes)),
		MaxStdoutBytes: new(uint64(bundle.DefaultMaxBytes)),
		TimeoutMs:      new(uint64(bundle.DefaultTimeoutMs)),
	}
	return &toolDraft{name: name, title: name, description: text{words: description}, exec: limits}
}

func newStructured(name string) *toolDraft {
	t := newTool(name, "Run "+name+" with typed options.")
	about := text{words: "Operands, passed after the options."}
	t.inputs = []*param{{key: argv.ArgsKey, kind: stringType, repeat: true, description: about}}
	return t
}

// flagsOf gives each long name of an option a property, or else its letter, and its negation another.
// A bundle has no way to pass several values to one flag, so such an option is left to args.
func flagsOf(option spec.Option) (flags []*param) {
	if option.Count > 1 || option.Variadic {
		return nil
	}
	flag := param{arity: option.Value, kind: cmp.Or(valueType(option.Type), stringType), repeat: option.Repeat}
	takesNextWord := option.Value != spec.OptionalValue || option.Greedy || option.Join == spec.JoinSeparate
	flag.attached = option.Join == spec.JoinEquals || option.Join == spec.JoinAttached || !takesNextWord
	switch option.Value {
	case spec.NoValue:
		flag.kind = booleanType
	case spec.OptionalValue:
		flag.kind = stringType // "" is the bare flag
	}
	if i := slices.IndexFunc(option.Names, func(name string) bool { return len(name) == 2 }); i >= 0 {
		flag.short = option.Names[i]
	}
	for _, name := range option.Names {
		if len(name) > 2 {
			flags = append(flags, flag.spelled(name, option.Join))
		}
	}
	if len(flags) == 0 {
		flags = append(flags, flag.spelled(flag.short, option.Join))
	}
	if option.Negation != "" && !strings.Contains(option.Negation, "=") {
		opposite := text{words: "The opposite of " + flags[0].spelling() + "."}
		flags = append(flags, &param{long: option.Negation, arity: spec.NoValue, kind: booleanType, description: opposite})
	}
	return flags
}

// spelled returns a copy that is passed under a name. A bundle attaches a value to long with =, and to
// short with nothing, whatever their lengths.
func (p param) spelled(name string, join spec.Join) *param {
	if join == spec.JoinEquals || len(name) > 2 && join != spec.JoinAttached {
		p.long = name
	} else {
		p.short = name
	}
	return &p
}

func (t *toolDraft) addFlag(name string, flag *param) *param {
	// A table of one option gives the key that cli2mcp would.
	key := argv.New(&spec.Command{Options: []spec.Option{{Names: []string{"--" + name}}}}).Rows()[0].Key
	flag.origin = name
	flag.key = argv.Unique(key, func(key string) bool {
		return slices.ContainsFunc(t.flags, func(other *param) bool { return other.key == key })
	})
	t.flags = append(t.flags, flag)
	return flag
}

// find returns the property with a key, or else the one that was renamed from it.
func find(params []*param, key string) (renamed *param) {
	for _, p := range params {
		if p.key == key {
			return p
		} else if p.origin == key && renamed == nil {
			renamed = p
		}
	}
	return renamed
}

func (p *program) tools() []*toolDraft {
	if p.structured == nil {
		return []*toolDraft{p.raw}
	}
	return []*toolDraft{p.structured, p.raw}
}

func (t *toolDraft) isRaw() bool      { return strings.HasSuffix(t.name, bundle.RawSuffix) }
func (t *toolDraft) params() []*param { return slices.Concat(t.flags, t.inputs) }

func (p *param) spelling() string { return cmp.Or(p.long, p.short) }
func (p *param) isFlag() bool     { return p.spelling() != "" }
func (p *param) isList() bool     { return p.repeat && p.arity != spec.NoValue }
