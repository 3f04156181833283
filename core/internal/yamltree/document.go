package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const (
	maxDepth = 64
	// maxSeparators bounds the parser's memory before it starts: each separator makes at most three nodes.
	maxSeparators = 200_000
)

var errTooDeep = fmt.Errorf("values nest deeper than the limit of %d", maxDepth)

// Document returns the parser's own tree for the one document in text, or nil if there is none.
// It has columns and comments, and its aliases are not followed. Every error is an *Error.
func Document(text []byte) (*yaml.Node, error) {
	if err := checkSeparators(text); err != nil {
		return nil, err
	}
	if json.Valid(text) {
		return readJSON(text)
	}
	limits := yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthFunc(checkDepth)))
	loader, err := yaml.NewLoader(bytes.NewReader(asVersion11(text)), limits)
	if err != nil {
		return nil, &Error{1, err}
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		err := loader.Load(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, locate(err, text)
		}
		body := document.Content[0]
		if body.ShortTag() == nullTag {
			continue
		}
		if root != nil {
			return nil, Errorf(body.Line, "a second document starts here; keep one")
		}
		root = body
	}
}

func checkDepth(depth int, _ *yaml.DepthContext) error {
	if depth > maxDepth {
		return errTooDeep
	}
	return nil
}

func checkSeparators(text []byte) error {
	count := 0
	for i, c := range text {
		isDash := c == '-' && i+1 < len(text) && (text[i+1] <= ' ' || text[i+1] > unicode.MaxASCII)
		if isDash || strings.IndexByte(",:?[{", c) >= 0 {
			count++
		}
		if count > maxSeparators {
			line := lineAt(text, i)
			return Errorf(line, "the file holds more than the limit of %d keys, items and commas", maxSeparators)
		}
	}
	return nil
}

// asVersion11 changes a %YAML 1.2 directive, which the parser refuses though it reads that version.
func asVersion11(text []byte) []byte {
	if !bytes.Contains(text, []byte("%YAML")) {
		return text
	}
	return regexp.MustCompile(`\A((?:\s|#.*\n)*%YAML[ \t]+1\.)2`).ReplaceAll(text, []byte("${1}1"))
}

// locate gives a parser's error the line that a person should look at.
func locate(err error, text []byte) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{1, err}
	}
	line := fault.Mark.Line
	message := fault.Message
	switch {
	case fault.Stage == yaml.ReaderStage:
		line = lineAt(text, fault.Mark.Index)
	case strings.HasPrefix(message, "unknown anchor"):
		message += "; quote a value that starts with *"
	case strings.Contains(message, "cannot start any token"):
		message += "; indent with spaces, not tabs, and quote a value that starts with @, % or `"
	case strings.Contains(message, "unexpected end of stream"):
		line = fault.ContextMark.Line
		message = "a quote that opens here is not closed"
	}
	return Errorf(max(line, 1), "%s", message)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}
