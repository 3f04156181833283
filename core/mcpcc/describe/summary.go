// Package describe has an LLM write the descriptions of a program's tools, and caches them.
//
// Only a Summary is sent, and only to the Client's URL. No description or error holds the API key.
package describe

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
)

const (
	maxParams       = 128
	maxDoc          = 160
	maxSummaryBytes = 8192
	minText         = 5
	maxText         = 240
)

// Summary is all that is sent of a program. Fields are in the order of their keys, because the
// encoded summary is part of the cache key.
type Summary struct {
	BinaryName string `json:"binaryName"`
	Tools      []Tool `json:"tools"`
}

// Tool is one tool of a Summary.
type Tool struct {
	BinaryName string  `json:"binaryName"`
	Params     []Param `json:"params"`
	ToolName   string  `json:"toolName"`
}

// Param is one property of a Tool.
type Param struct {
	Doc         string  `json:"doc"`
	GuessedType string  `json:"guessedType"`
	Long        *string `json:"long"`
	OptionalArg bool    `json:"optionalArg"`
	Property    string  `json:"property"`
	Short       *string `json:"short"`
	TakesValue  bool    `json:"takesValue"`
}

// Texts is a reply, and a cache entry.
type Texts struct {
	Tools map[string]ToolTexts `json:"tools"`
}

// ToolTexts describes a tool and its properties.
type ToolTexts struct {
	Params          map[string]string `json:"params"`
	ToolDescription string            `json:"toolDescription"`
}

// bounded returns the summary as it is sent.
func (s Summary) bounded() Summary {
	short := s.cut(maxDoc)
	if len(short.encode()) > maxSummaryBytes {
		return s.cut(0)
	}
	return short
}

func (s Summary) cut(docLength int) Summary {
	s.Tools = slices.Clone(s.Tools)
	for i, tool := range s.Tools {
		params := slices.Clone(tool.Params[:min(len(tool.Params), maxParams)])
		for j := range params {
			params[j].Doc = firstRunes(params[j].Doc, docLength)
		}
		s.Tools[i].Params = params
	}
	return s
}

func (s Summary) encode() string {
	text, _ := plainjson.Text(s, "") // it holds only strings and booleans
	return text
}

// readTexts takes from a reply what the summary asked for, all of which must be there.
func (s Summary) readTexts(reply string) (Texts, error) {
	start := strings.IndexByte(reply, '{')
	end := strings.LastIndexByte(reply, '}')
	var given Texts
	if start < 0 || end < start || json.Unmarshal([]byte(reply[start:end+1]), &given) != nil {
		return Texts{}, errors.New("the model's reply is not the JSON object that was asked for")
	}
	var missing []string
	checked := func(name, text string) string {
		text = strings.TrimSpace(text)
		if utf8.RuneCountInString(text) < minText {
			missing = append(missing, name)
		}
		return firstRunes(text, maxText)
	}
	texts := Texts{Tools: map[string]ToolTexts{}}
	for _, tool := range s.Tools {
		written := given.Tools[tool.ToolName]
		kept := ToolTexts{ToolDescription: checked(tool.ToolName, written.ToolDescription), Params: map[string]string{}}
		for _, param := range tool.Params {
			kept.Params[param.Property] = checked(param.Property, written.Params[param.Property])
		}
		texts.Tools[tool.ToolName] = kept
	}
	if len(missing) > 0 {
		return Texts{}, fmt.Errorf("the model's reply has no description of %.200s", strings.Join(missing, ", "))
	}
	return texts, nil
}

func firstRunes(text string, count int) string { return fmt.Sprintf("%.*s", count, text) }
