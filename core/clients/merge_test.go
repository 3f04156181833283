package clients

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var sample = Entry{Name: "rg", Command: "/cli2mcp", Args: []string{"/rg"}, Variables: []string{"KEY"}}

func named(name string) Client {
	client, err := Find(name)
	if err != nil {
		panic(err)
	}
	return client
}

// In each text, «...» is what the merge adds and ‹...› is what it takes away.
var edits = map[string][]string{
	"zed": {
		"// only a comment\n«{\n  \"context_servers\": {\n    \"rg\": {\n      \"command\": " +
			"\"/cli2mcp\",\n      \"args\": [\"/rg\"]\n    }\n  }\n}\n»",
		"{\n\t\"a\": 1e400«,» // why\n«\t\"context_servers\": {\n\t\t\"rg\": {\n\t\t\t\"command\": " +
			"\"/cli2mcp\",\n\t\t\t\"args\": [\"/rg\"]\n\t\t}\n\t}\n»}",
		"{\n  \"context_servers\": {\n    \"b\": {},\n    // off\n«    \"rg\": {\n      \"command\": " +
			"\"/cli2mcp\",\n      \"args\": [\"/rg\"]\n    },\n»  },\n}\n",
		"{\n  \"context_servers\": ‹null›«{\n    \"rg\": {\n      \"command\": \"/cli2mcp\",\n      \"args\": " +
			"[\"/rg\"]\n    }\n  }»\n}\n",
	},
	"windsurf": {
		"{\"mcpServers\": {\"rg\": {\"command\": ‹\"npx\"›«\"/cli2mcp\"», /* mine */ \"args\": " +
			"‹[\"cli2mcp\"]›«[\"/rg\"]», \"env\": {\"KEY\": \"set\"}}}}\n",
	},
	"codex": {
		"# mine\nnote = '''\n[mcp_servers.rg]\n'''\n«\n[mcp_servers.rg]\ncommand = \"/cli2mcp\"\nargs = " +
			"[\"/rg\"]\nenv_vars = [\"KEY\"]\n»",
		"[mcp_servers.\"rg\"]\ncommand = '/cli2mcp' # mine\n«env_vars = [\"KEY\"]\n»args = ‹[\n " +
			"'old',\n]›«[\"/rg\"]» # too\nenabled = false\n\n[z]\n",
		"[mcp_servers]\nrg.command = '/cli2mcp'\n«rg.args = [\"/rg\"]\n»rg.env_vars = [\"A\"«, \"KEY\"»]\n",
	},
	"continue": {
		"# mine\nname: a\nrules:\n- |\n  text\n«mcpServers:\n  - name: \"rg\"\n    command: \"/cli2mcp\"\n    args: " +
			"[\"/rg\"]\n    env:\n      KEY: \"${{ secrets.KEY }}\"\n»",
		"---\nmcpServers:\n- uses: a/b # mine\n«- name: \"rg\"\n  command: \"/cli2mcp\"\n  args: " +
			"[\"/rg\"]\n  env:\n    KEY: \"${{ secrets.KEY }}\"\n»\n# next\nmodels: []\n",
		"mcpServers:‹ []› # mine\n«  - name: \"rg\"\n    command: \"/cli2mcp\"\n    args: " +
			"[\"/rg\"]\n    env:\n      KEY: \"${{ secrets.KEY }}\"\n»z: 1\n",
		"mcpServers:\n  - command: " +
			"‹cli2mcp›«\"/cli2mcp\"» # mine\n    args:‹\n    - old›« [\"/rg\"]»\n    name: " +
			"rg\n    env:\n      A: b\n«      KEY: \"${{ secrets.KEY }}\"\n»  - name: z\n",
	},
}

func without(text, opening, closing string) string {
	for {
		before, rest, found := strings.Cut(text, opening)
		if !found {
			return strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(text)
		}
		_, after, _ := strings.Cut(rest, closing)
		text = before + after
	}
}

func TestMergeChangesOnlyTheEntry(t *testing.T) {
	for client, texts := range edits {
		for _, text := range texts {
			for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
				want := without(text, "‹", "›")
				for _, from := range []string{without(text, "«", "»"), want} {
					if got, err := named(client).Merge(from, sample); got != want || err != nil {
						t.Errorf("%s: %v\n got %q\nwant %q", client, err, got, want)
					}
				}
			}
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	for _, test := range []struct{ client, text, want string }{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"cursor", "{\n\"a\":", "line 2"},
		{"cursor", "\n[]", "line 2"},
		{"cursor", "\xff\xfe{\x00}\x00", "line 1 is not UTF-8"},
		{"cursor", `{"mcpServers": ["a"]}`, "cannot be edited safely"},
		{"cursor", `{"mcpServers": {"rg": {"url": "x"}}}`, "--name"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "a = 1\na = 2\n", "line 2"},
		{"codex", "mcp_servers = {a = {command = 'b'}}\n", "cannot be edited safely"},
		{"continue", "a: 1\nb: \"c\n", "line 2"},
		{"continue", "- a\n", "line 1"},
		{"continue", "mcpServers: [{name: a}]\n", "cannot be edited safely"},
		{"continue", "{name: a}\n", "cannot be edited safely"},
	} {
		if got, err := named(test.client).Merge(test.text, sample); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q became %q, %v", test.text, got, err)
		}
	}
}

// Merge reads back what it wrote, so no error means that every word survived.
func TestAnyWordsSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ "'\\#:,\[\]{}$\n\t.aé😀-]*`))
		for _, client := range all {
			text := ""
			for _, name := range []string{`a "b".c`, "123", `a "b".c`} {
				var err error
				text, err = client.Merge(text, Entry{
					Name:    name,
					Command: `C:\a b\cli2mcp.exe`,
					Args:    rapid.SliceOfN(word, 1, 3).Draw(t, "args"),
				})
				if err != nil {
					t.Fatal(client.Name, err)
				}
			}
		}
	})
}

func TestFilesOnOtherSystems(t *testing.T) {
	home := t.TempDir()
	for _, test := range []struct{ client, os, want string }{
		{"Claude Desktop", "darwin", "Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "AppData/Roaming/Claude/claude_desktop_config.json"},
		{"VS Code", "darwin", "Library/Application Support/Code/User/mcp.json"},
		{"Gemini CLI", "windows", ".gemini/settings.json"},
		{"zed", "darwin", ".config/zed/settings.json"},
		{"zed", "windows", "AppData/Roaming/Zed/settings.json"},
	} {
		files, err := named(test.client).UserFiles(Machine{
			OS:     test.os,
			Home:   home,
			Getenv: func(string) string { return "" },
		})
		if err != nil || files[0] != filepath.Join(home, test.want) {
			t.Errorf("%v: %v, %v", test, files, err)
		}
	}
}
