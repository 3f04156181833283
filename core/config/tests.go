package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
)

const maxArguments = 16 << 20

// Test is some calls and what must hold of them.
type Test struct {
	Suite, Name string
	Calls       []Call
	Assertions  []Assertion
	// Skip says why the test cannot be run without a model. If it is empty, there is at least one call.
	Skip string
}

// Call is one call of a test.
type Call struct {
	// Tool is empty for the first tool.
	Tool      string
	Arguments json.RawMessage
	// MayBeForeign is set where the tool may belong to an entry that was passed over.
	MayBeForeign bool
}

// Assertion is what must hold of the test's call of Tool, or else of its first call.
type Assertion struct {
	Type, Tool string
	// The Type says which of these is set.
	ExitCode int
	Text     string
	Pattern  *regexp.Regexp
}

// The types of Assertion.
const (
	ExitCodeEquals = "cli_exit_code_equals"
	StdoutContains = "cli_stdout_contains"
	StdoutMatches  = "cli_stdout_regex"
	StderrContains = "cli_stderr_contains"
	Denied         = "cli_denied"
)

var (
	assertionTypes = []string{ExitCodeEquals, StdoutContains, StdoutMatches, StderrContains, Denied}
	assertionKeys  = []string{"type", "tool", "value", "expected", "pattern"}
	testKeys       = []string{"name", "description", "tool", "arguments", "prompt", "assertions"}
)

// Tests reads the file's tests. Load does not, so that a fault in a test stops no server.
func (f *File) Tests() ([]Test, error) {
	own, err := f.ownTests()
	if err != nil {
		return nil, f.Locate(err)
	}
	others, err := f.sessionTests()
	if err != nil {
		return nil, f.Locate(err)
	}
	tests := slices.Concat(own, others)
	for i, test := range tests {
		if len(test.Calls) == 0 {
			tests[i].Skip = "it gives no call, only a prompt"
		}
	}
	return tests, nil
}

func (f *File) ownTests() ([]Test, error) {
	var tests []Test
	for i, node := range f.root.Get("tests").List() {
		if err := checkKeys(node, testKeys); err != nil {
			return nil, err
		}
		test, err := f.readTest(node, i, func(string) bool { return true })
		if err != nil {
			return nil, err
		}
		if test.Skip != "" {
			return nil, yamltree.Errorf(node.Line, "%s", test.Skip)
		}
		tests = append(tests, test)
	}
	return tests, nil
}

func checkKeys(node *yamltree.Node, known []string) error {
	for _, pair := range node.Pairs {
		if !slices.Contains(known, pair.Key) {
			return unknownKey(pair, known)
		}
	}
	return nil
}

// readTest passes over the assertions whose type is not wanted.
func (f *File) readTest(node *yamltree.Node, index int, wanted func(kind string) bool) (Test, error) {
	test := Test{Name: cmp.Or(node.Get("name").String(), fmt.Sprint("test ", index+1))}
	if node.Get("tool") != nil || node.Get("arguments") != nil {
		f.addCall(&test, node.Get("tool"), node.Get("arguments"))
	}
	for _, item := range f.plainAssertions(&test, node.Get("assertions")) {
		if !wanted(item.Get("type").String()) {
			continue
		}
		if err := checkKeys(item, assertionKeys); err != nil {
			return Test{}, err
		}
		assertion, err := f.readAssertion(item)
		if err != nil {
			return Test{}, &yamltree.Error{Line: item.Line, Err: err}
		}
		test.Assertions = append(test.Assertions, assertion)
	}
	return test, nil
}

func (f *File) readAssertion(node *yamltree.Node) (Assertion, error) {
	a := Assertion{Type: node.Get("type").String(), Tool: node.Get("tool").String()}
	written := cmp.Or(node.Get("value").String(), node.Get("pattern").String(), node.Get("expected").String())
	value, err := f.expand(written)
	if err != nil {
		return a, err
	}
	switch {
	case !slices.Contains(assertionTypes, a.Type):
		err = fmt.Errorf("unknown assertion type %q; the nearest is %q", a.Type, text.Nearest(a.Type, assertionTypes))
	case a.Type == Denied:
	case a.Type == ExitCodeEquals:
		a.ExitCode, err = strconv.Atoi(cmp.Or(value, "0"))
	case value == "":
		err = fmt.Errorf("%s needs a value or a pattern, or it could not fail", a.Type)
	case a.Type == StdoutMatches:
		a.Pattern, err = regexp.Compile(value)
	default:
		a.Text = value
	}
	return a, err
}

// addCall marks the test to be skipped if the arguments cannot be written out: a run with a model sets more
// variables than we have.
func (f *File) addCall(test *Test, tool, arguments *yamltree.Node) {
	var encoded bytes.Buffer
	encoder := jsontext.NewEncoder(&encoded, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err := f.writeJSON(encoder, arguments); err != nil {
		test.Skip = err.Error()
	}
	test.Calls = append(test.Calls, Call{Tool: tool.String(), Arguments: bytes.TrimSpace(encoded.Bytes())})
}

// writeJSON spells a node as JSON, with its variables expanded and its digits as they were written.
func (f *File) writeJSON(out *jsontext.Encoder, node *yamltree.Node) error {
	switch {
	case out.OutputOffset() > maxArguments:
		return fmt.Errorf("the arguments are larger than the limit of %d MiB", maxArguments>>20)
	case node == nil || node.Kind == yamltree.Null:
		return out.WriteToken(jsontext.Null)
	case node.Kind == yamltree.List:
		err := out.WriteToken(jsontext.BeginArray)
		for _, item := range node.Items {
			if err != nil {
				return err
			}
			err = f.writeJSON(out, item)
		}
		return cmp.Or(err, out.WriteToken(jsontext.EndArray))
	case node.Kind == yamltree.Map:
		err := out.WriteToken(jsontext.BeginObject)
		for _, pair := range node.Pairs {
			if err != nil {
				return err
			}
			err = cmp.Or(out.WriteToken(jsontext.String(pair.Key)), f.writeJSON(out, pair.Value))
		}
		return cmp.Or(err, out.WriteToken(jsontext.EndObject))
	case node.Bare && json.Valid([]byte(node.Text)):
		return out.WriteValue(jsontext.Value(node.Text))
	}
	expanded, err := f.expand(node.Text)
	if err != nil {
		return err
	}
	return out.WriteToken(jsontext.String(expanded))
}
