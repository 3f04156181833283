package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

func parseText(text string) (*File, error) {
	return parse("/config/tools.yaml", []byte(text), Settings{})
}

func TestAVariableIsAlwaysOneWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-z "'$;|#\\é😀:\n-]{1,12}`).Draw(t, "value")
		encoded, _ := json.Marshal(value)
		const servers = `"servers": [{"command": "echo {{ v }} x{{v}}"}]`
		file, err := parseText(`{"variables": {"v": ` + string(encoded) + `}, ` + servers + `}`)
		if err != nil || !slices.Equal(file.Entries[0].FixedArgs, []string{value, "x" + value}) {
			t.Fatalf("%+v, %v", file, err)
		}
	})
}

func TestFilesThatGrowWithoutEndAreRefused(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	variables := "servers: [{command: '{{v0}}'}]\nvariables:\n  v15: " + strings.Repeat("x", 100) + "\n"
	for i := range 30 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for i := range 15 {
		variables += fmt.Sprintf("  v%d: '{{v%d}}{{v%[2]d}}{{v%[2]d}}'\n", i, i+1)
	}
	var keys, steps string
	for i := range 1100 {
		keys += fmt.Sprintf("k%d:\n- a: b\n", i)
		steps += strings.Repeat(" ", i) + "k:\n"
	}
	texts := []string{
		aliases, variables, keys, steps,
		strings.Repeat("- a:\n", 150_000), strings.Repeat("[", 100_000), strings.Repeat("- ", 10_000),
	}
	for _, text := range texts {
		if _, err := parseText(text); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.30q: %v", text, err)
		}
	}
}

func TestALongPlainFileMeetsNoLimit(t *testing.T) {
	tests := strings.Repeat("- name: a\n  arguments: {b: c}\n  assertions:\n  - d\n", 5000)
	if _, err := parseText("servers: [{command: a}]\ntests:\n" + tests); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("variables: {a: '{{TEST_DIR}}'}\nx: &x {timeout: 5}\n" +
		"servers:\n- {<<: *x, command: 'a {{a}}', env: {A: 1, B: }, help_commands: [a -h]}\n")
	f.Add(`{"servers":[{"type":"cli","command":["a"],"shell":"sh","sandbox":["ro:."]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseText(text)
		if err == nil && len(file.Entries) == 0 {
			t.Error("a file with no entry was accepted")
		}
		if err != nil && !strings.HasPrefix(err.Error(), "/config/tools.yaml:") {
			t.Errorf("%v", err)
		}
	})
}
