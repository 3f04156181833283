package profile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	maxFile  = 256 << 10
	maxItems = 1024
)

type shape int

const (
	single shape = iota
	list
	// mapping gives each member to its key as NAME=VALUE.
	mapping
)

// key is one key of the format, bound to a field.
type key struct {
	name  string
	shape shape
	// add checks one value, and stores it. Its error says what to write instead.
	add  func(value string) error
	help string
}

func (p *Profile) keys() []key {
	return []key{
		{"description", single, store(&p.Description, anything), "One line for the list of profiles"},
		{"programs", list, collect(&p.Programs, checkFileName), "The programs whose names pick this profile"},
		{"starts", list, collect(&p.Starts, checkFileName), "Other programs in PATH that calls can run"},
		{"includes", list, collect(&p.Includes, checkName), "Profiles that come with this one"},
		{"sandbox", list, p.addRule, "Rules, as for --sandbox"},
		{"pass", list, collect(&p.Pass, checkVariable), "Variables of the server's that calls get"},
		{"env", mapping, collect(&p.Env, checkAssignment), "Variables to set"},
		{"reads", list, collect(&p.Reads, checkRead), "Files and folders that never hold a credential"},
		{"settings", list, collect(&p.Settings, checkPath), "Files that calls read unless they hold a credential"},
		{"syntax", single, store(&p.Syntax, checkSyntax), "The syntax of the settings: lines, xml or gitconfig"},
		{"secret_keys", list, collect(&p.SecretKeys, anything), "Keys of the settings that also hold credentials"},
		{"path_keys", list, collect(&p.PathKeys, anything), "Keys of gitconfig settings whose values name paths to read"},
		{"when_screened", mapping, collect(&p.WhenScreened, checkAssignment),
			"Variables that lead to copies of the settings without their credentials"},
		{"stores", list, collect(&p.Stores, checkPath), "Folders of dependencies that are already on the machine"},
		{"when_fetching", mapping, collect(&p.WhenFetching, checkAssignment),
			"Variables to set beside a network rule, where no rule lets calls write a store"},
		{"links", mapping, collect(&p.Links, checkLink), "Links to make in the cache, and the paths that they lead to"},
		{"caveat", single, store(&p.Caveat, anything), "A sentence for each result, on how it differs in the sandbox"},
		{"ok_exit", list, p.addExitCode, "Exit codes that are not failures"},
		{"everyday", list, collect(&p.Everyday, anything), "The subcommands and flags that are used most"},
		{"read_only", list, collect(&p.ReadOnly, anything), "Subcommands that change nothing"},
		{"when_read_only", mapping, collect(&p.WhenReadOnly, checkAssignment),
			"Variables to set for a subcommand that runs without the writable grants"},
		{"scope_flags", list, collect(&p.ScopeFlags, checkFlag),
			"Flags before a subcommand whose values only choose where it acts"},
		{"help", list, collect(&p.Help, checkWords), "Arguments with which the program prints fuller help"},
	}
}

// Parse reads a profile's text. Its errors are *yamltree.Error.
func Parse(name string, content []byte) (*Profile, error) {
	root, err := yamltree.Parse(content)
	if err != nil {
		return nil, err
	}
	if root.Kind != yamltree.Map && root.Kind != yamltree.Null {
		return nil, yamltree.Errorf(root.Line, "a profile is a map of keys, as in reads: [~/.toolrc]")
	}
	p := &Profile{Name: name, Text: content}
	keys := p.keys()
	var names []string
	for _, key := range keys {
		names = append(names, key.name)
	}
	for _, pair := range root.Pairs {
		i := slices.Index(names, strings.ReplaceAll(pair.Key, "-", "_"))
		if i < 0 {
			nearest := text.Nearest(pair.Key, names)
			return nil, yamltree.Errorf(pair.Line, "unknown key %.80q; the nearest is %q", pair.Key, nearest)
		}
		if err := keys[i].read(pair); err != nil {
			return nil, err
		}
	}
	if root.Get("programs") == nil {
		p.Programs = []string{name}
	}
	return p, nil
}

func (k key) read(pair yamltree.Pair) error {
	value := pair.Value
	switch {
	case value.Kind == yamltree.Null:
		return nil
	case k.shape == mapping && value.Kind != yamltree.Map:
		return yamltree.Errorf(pair.Line, "%s takes a map, as in {NAME: value}", k.name)
	case k.shape == single && value.Kind == yamltree.List:
		return yamltree.Errorf(pair.Line, "%s takes one value, not a list", k.name)
	case len(value.Items)+len(value.Pairs) > maxItems:
		return yamltree.Errorf(pair.Line, "%s has more than the limit of %d items", k.name, maxItems)
	case k.shape == mapping:
		for _, member := range value.Pairs {
			if err := k.readScalar(member.Key+"=", member.Value); err != nil {
				return err
			}
		}
		return nil
	}
	for _, item := range value.List() {
		if err := k.readScalar("", item); err != nil {
			return err
		}
	}
	return nil
}

func (k key) readScalar(prefix string, node *yamltree.Node) error {
	if node.Kind != yamltree.Scalar || strings.ContainsRune(node.Text, 0) {
		return yamltree.Errorf(node.Line,
			"%s takes plain values; put quotes around one that is empty, or holds a colon and a space", k.name)
	}
	if err := k.add(prefix + node.Text); err != nil {
		return yamltree.Errorf(node.Line, "%s: %.200q: %w", k.name, prefix+node.Text, err)
	}
	return nil
}

func store(field *string, check func(string) error) func(string) error {
	return func(value string) error {
		*field = value
		return check(value)
	}
}

func collect(field *[]string, check func(string) error) func(string) error {
	return func(value string) error {
		*field = append(*field, value)
		return check(value)
	}
}

func (p *Profile) addRule(value string) error {
	rule, err := sandbox.ParseRule(value)
	isRelative := rule.Path != "" && !strings.HasPrefix(rule.Path, "/") && !paths.StartsAtHome(rule.Path)
	switch {
	case err != nil:
		return err
	case rule.Kind == sandbox.Off:
		return errors.New("only --sandbox can turn the sandbox off")
	case isRelative:
		return errors.New("start the path with / or ~/")
	}
	p.Rules = append(p.Rules, rule)
	return nil
}

func (p *Profile) addExitCode(value string) error {
	code, err := strconv.ParseUint(value, 10, 8)
	if err != nil {
		return errors.New("use whole numbers up to 255, as in [1, 2]")
	}
	p.OKExit = append(p.OKExit, int(code))
	return nil
}

var (
	variablePattern = text.Pattern(`^[A-Za-z_]\w*$`)
	flagPattern     = text.Pattern(`^--?\w[\w-]*$`)
	// In a template, a $ starts $NAME, ${NAME}, ${NAME:-default} or $$.
	templatePattern = text.Pattern(`^([^$]|\$\$|\$[A-Za-z_]|\$\{[A-Za-z_]\w*(:-[^{}]*)?\})*$`)
)

func anything(string) error { return nil }

func checkName(name string) error {
	isStray := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.+-", r)
	}
	if name == "" || strings.ContainsAny(name[:1], ".+-") || strings.ContainsFunc(name, isStray) || name == None {
		return fmt.Errorf("a profile's name has letters, digits and _.+- and is not %q", None)
	}
	return nil
}

func checkFileName(name string) error {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, "/, ") {
		return errors.New("write one name with no folder, or a list such as [a, b]")
	}
	return nil
}

func checkVariable(name string) error {
	if !variablePattern().MatchString(name) {
		return errors.New("a variable's name has only letters, digits and _")
	}
	return nil
}

func checkFlag(flag string) error {
	if !flagPattern().MatchString(flag) {
		return errors.New("write one flag with its dashes and no value, as in -C")
	}
	return nil
}

func checkTemplate(template string) error {
	if !templatePattern().MatchString(template) {
		return errors.New("write $NAME, ${NAME} or ${NAME:-default}, and $$ for a $")
	}
	return nil
}

func checkAssignment(pair string) error {
	name, value, _ := strings.Cut(pair, "=")
	if err := checkVariable(name); err != nil {
		return err
	}
	return checkTemplate(value)
}

func checkPath(path string) error {
	if !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "~/") && !strings.HasPrefix(path, "$") {
		return errors.New("start the path with /, ~/ or a variable")
	}
	return checkTemplate(path)
}

// above starts a path that is looked for in each folder above the grants.
const above = ".../"

func checkRead(path string) error {
	name, isAbove := strings.CutPrefix(path, above)
	if !isAbove {
		return checkPath(path)
	}
	if !filepath.IsLocal(name) {
		return errors.New("name a file after " + above)
	}
	return nil
}

func checkLink(pair string) error {
	name, target, _ := strings.Cut(pair, "=")
	if !filepath.IsLocal(name) {
		return errors.New("name the link by its path inside the cache")
	}
	return checkPath(target)
}

func checkSyntax(syntax string) error {
	if syntax != linesSyntax && syntax != xmlSyntax && syntax != gitconfigSyntax {
		return errors.New("use lines, xml or gitconfig")
	}
	return nil
}

func checkWords(line string) error {
	_, err := text.SplitWords(line)
	return err
}
