package describe

import (
	"slices"
	"strings"
	"testing"
)

func summaryOf(params int, doc string) Summary {
	return Summary{
		BinaryName: "p",
		Tools: []Tool{{
			BinaryName: "p",
			ToolName:   "p",
			Params:     slices.Repeat([]Param{{Property: "a", Doc: doc}}, params),
		}},
	}
}

func TestSummaryIsCompactWithSortedKeys(t *testing.T) {
	const want = `{"binaryName":"p","tools":[{"binaryName":"p","params":[{"doc":"<n>","guessedType":"","long":null,` +
		`"optionalArg":false,` +
		`"property":"a","short":null,"takesValue":false}],"toolName":"p"}]}`
	if got := summaryOf(1, "<n>").bounded().encode(); got != want {
		t.Error(got)
	}
}

func TestSummaryIsBounded(t *testing.T) {
	if doc := summaryOf(1, strings.Repeat("é", 200)).bounded().Tools[0].Params[0].Doc; doc != strings.Repeat("é", 160) {
		t.Error(doc)
	}
	if params := summaryOf(200, "words").bounded().Tools[0].Params; len(params) != 128 || params[0].Doc != "" {
		t.Error(len(params), params[0])
	}
}

func TestReplyIsChecked(t *testing.T) {
	reply := func(text string) string {
		return "```json\n" + `{"tools":{"p":{"toolDescription":"A tool","params":{"a":"` + text +
			`","other":"Not asked for"}}}}` + "\n```"
	}
	texts, err := summaryOf(1, "").readTexts(reply(strings.Repeat("x", 300)))
	if params := texts.Tools["p"].Params; err != nil || len(params) != 1 || len(params["a"]) != 240 {
		t.Error(texts, err)
	}
	for _, bad := range []string{reply("tiny"), "} {", "", `{"tools":[]}`} {
		if _, err := summaryOf(1, "").readTexts(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
