// Package check runs the tests in a config file, with no model: each makes calls and asserts on their results.
package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
)

// Test is some calls and what must hold of them.
type Test struct {
	Suite, Name string
	calls       []call
	assertions  []assertion
	// skip says why the test cannot be run without a model.
	skip string
}

type call struct {
	tool      string
	arguments json.RawMessage
}

var testKeys = []string{"name", "description", "tool", "arguments", "prompt", "assertions"}

// Load reads the file's own tests, and those of its agent-benchmark sessions.
func Load(file *config.File) (tests []Test, err error) {
	add := func(suite string, nodes *yamltree.Node, ours bool) {
		for i, node := range nodes.List() {
			test := Test{Suite: suite, Name: cmp.Or(node.Get("name").String(), fmt.Sprint("test ", i+1))}
			err = cmp.Or(err, test.read(file, node, ours))
			tests = append(tests, test)
		}
	}
	add("", file.Root.Get("tests"), true)
	for _, session := range file.Root.Get("sessions").List() {
		add(session.Get("name").String(), session.Get("tests"), false)
	}
	return tests, file.Locate(err)
}

func (t *Test) read(file *config.File, node *yamltree.Node, ours bool) error {
	for _, pair := range node.Pairs {
		if ours && !slices.Contains(testKeys, pair.Key) {
			return config.UnknownKey(pair, testKeys)
		}
	}
	addCall := func(tool, arguments *yamltree.Node) {
		var encoded bytes.Buffer
		if err := writeJSON(&encoded, file, arguments); err != nil {
			t.skip = err.Error() // a model's run sets more variables than we have
		}
		t.calls = append(t.calls, call{tool.String(), encoded.Bytes()})
	}
	if node.Get("tool") != nil || node.Get("arguments") != nil {
		addCall(node.Get("tool"), node.Get("arguments"))
	}
	var visit func(nodes []*yamltree.Node) error
	visit = func(nodes []*yamltree.Node) error {
		for _, item := range nodes {
			var err error
			switch kind := item.Get("type").String(); {
			case kind == "tool_param_equals":
				addCall(item.Get("tool"), item.Get("params"))
			case item.Get("allOf") != nil:
				err = visit(item.Get("allOf").List())
			case item.Get("anyOf") != nil || item.Get("not") != nil:
				t.skip = "it has an anyOf or a not"
			case ours || strings.HasPrefix(kind, "cli_"): // the rest are about the model
				var a assertion
				a, err = readAssertion(file, item)
				t.assertions = append(t.assertions, a)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := visit(node.Get("assertions").List()); err != nil {
		return err
	}
	if ours && t.skip != "" {
		return yamltree.Errorf(node.Line, "%s", t.skip)
	}
	if len(t.calls) == 0 {
		t.skip = "it gives no call, only a prompt"
	}
	return nil
}

// writeJSON spells a YAML node as JSON, with its variables expanded and its digits as they were written.
func writeJSON(out *bytes.Buffer, file *config.File, node *yamltree.Node) (err error) {
	quote := func(text string) {
		encoded, _ := json.Marshal(text)
		out.Write(encoded)
	}
	each := func(open, end byte, count int, member func(i int) *yamltree.Node) {
		out.WriteByte(open)
		for i := 0; i < count && err == nil; i++ {
			if i > 0 {
				out.WriteByte(',')
			}
			err = writeJSON(out, file, member(i))
		}
		out.WriteByte(end)
	}
	switch {
	case out.Len() > 16<<20:
		return errors.New("the arguments are larger than the limit of 16 MiB")
	case node == nil || node.Kind == yamltree.Null:
		out.WriteString("null")
	case node.Kind == yamltree.List:
		each('[', ']', len(node.Items), func(i int) *yamltree.Node { return node.Items[i] })
	case node.Kind == yamltree.Map:
		each('{', '}', len(node.Pairs), func(i int) *yamltree.Node {
			quote(node.Pairs[i].Key)
			out.WriteByte(':')
			return node.Pairs[i].Value
		})
	case node.Bare && json.Valid([]byte(node.Text)):
		out.WriteString(node.Text)
	default:
		var text string
		text, err = file.Expand(node.Text)
		quote(text)
	}
	return err
}
