//go:build linux

package testscripts

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// This holds the habits that no linter does, in the files of every system.
func TestCodeIsPlain(t *testing.T) {
	files := 0
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != ".." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case filepath.Ext(path) == ".go":
			files++
			for _, found := range complaints(path, must(os.ReadFile(path))) {
				t.Error(found)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestCompressedCodeIsFound(t *testing.T) {
	for code, want := range map[string]string{
		"if record(); err != nil {}":         "side effect",
		"if err = run(); err != nil {}":      "side effect",
		"switch n++; n {}":                   "side effect",
		"if n := count(); other {}":          "does not test",
		"a, b = 1, 2":                        "parallel",
		"_ = map[bool]int{true: 1}[ok]":      "map[bool]",
		"if err := run(); err != nil {}":     "",
		"switch n := count(); {case n > 0:}": "",
		"a, b = b, a":                        "",
		"a, b = pair()":                      "",
	} {
		got := strings.Join(complaints("x.go", []byte("package x; func _() {"+code+"}")), "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func complaints(path string, source []byte) (found []string) {
	positions := token.NewFileSet()
	file := must(parser.ParseFile(positions, path, source, parser.SkipObjectResolution))
	for node := range ast.Preorder(file) {
		if text := complaint(node); text != "" {
			found = append(found, fmt.Sprintf("%s: %s", positions.Position(node.Pos()), text))
		}
	}
	return found
}

// complaint says what is hard to read in one node, or returns "".
func complaint(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IfStmt:
		return hiddenEffect(node.Init, node.Cond)
	case *ast.SwitchStmt:
		return hiddenEffect(node.Init, node)
	case *ast.AssignStmt:
		if len(node.Rhs) > 1 && !isSwap(node) {
			return "a parallel assignment: write one a line"
		}
	case *ast.CompositeLit:
		if kind, isMap := node.Type.(*ast.MapType); isMap && types.ExprString(kind.Key) == "bool" {
			return "a map[bool] used as a conditional"
		}
	}
	return ""
}

// hiddenEffect accepts only an init statement that declares something for the test to use.
func hiddenEffect(init ast.Stmt, test ast.Node) string {
	if init == nil {
		return ""
	}
	declaration, ok := init.(*ast.AssignStmt)
	if !ok || declaration.Tok != token.DEFINE {
		return "a side effect hidden in an if or a switch"
	}
	for node := range ast.Preorder(test) {
		name, ok := node.(*ast.Ident)
		declares := func(left ast.Expr) bool { return name.Pos() > init.End() && types.ExprString(left) == name.Name }
		if ok && slices.ContainsFunc(declaration.Lhs, declares) {
			return ""
		}
	}
	return "an if or a switch that declares what it does not test"
}

func isSwap(assignment *ast.AssignStmt) bool {
	same := func(left, right int) bool {
		return types.ExprString(assignment.Lhs[left]) == types.ExprString(assignment.Rhs[right])
	}
	return len(assignment.Rhs) == 2 && same(0, 1) && same(1, 0)
}
