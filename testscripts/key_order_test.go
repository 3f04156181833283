//go:build linux

package testscripts

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// keyPool holds members of a call. None of its calls asks for d/keep to be removed.
type keyPool struct{ always, sometimes []string }

var keyPools = map[string]keyPool{
	"find": {
		[]string{`"name":"*.tmp"`, `"args":["d"]`},
		[]string{`"delete":true`, `"print":true`, `"maxdepth":1`, `"type":"f"`, `"exec":["rm","{}"]`, `"depth":true`},
	},
	"fdfind": {
		[]string{`"args":["tmp"]`},
		[]string{`"exec":["rm"]`, `"exec-batch":["touch","made"]`, `"type":["f"]`, `"max-depth":2`, `"hidden":true`},
	},
	"python3": {
		[]string{`"m":"mod"`, `"B":true`},
		[]string{`"O":true`, `"W":"ignore"`, `"u":true`, `"c":"print(1)"`, `"args":["-x"]`},
	},
	"node": {
		[]string{`"print":"[process.argv.slice(1), process.noDeprecation, globalThis.loaded].join()"`},
		[]string{`"require":["./mod.js"]`, `"no-deprecation":true`, `"no-warnings":true`, `"args":["a"]`},
	},
	"tar": {
		[]string{`"create":true`, `"file":"new.tar"`, `"files-from":"list"`},
		[]string{`"directory":"d"`, `"exclude":["*.TMP"]`, `"ignore-case":true`, `"no-recursion":true`},
	},
	"zip": {
		[]string{`"r":true`, `"args":["new.zip","d"]`, `"x":["*keep"]`},
		[]string{`"i":["*.tmp"]`, `"m":true`, `"q":true`, `"j":true`, `"y":true`},
	},
	"unzip": {
		[]string{`"args":["old.zip"]`},
		[]string{`"x":["f"]`, `"d":"out"`, `"l":true`, `"q":true`, `"j":true`},
	},
}

func TestKeyOrderHasNoEffect(t *testing.T) {
	const calls, orders = 10, 3
	for program, pool := range keyPools {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			session := serveInstalled(t, program, root)
			random := rand.New(rand.NewPCG(1, 1))
			successes := map[string]bool{}
			for range calls {
				members := slices.Clone(pool.always)
				for _, member := range pool.sometimes {
					if random.IntN(2) == 0 {
						members = append(members, member)
					}
				}
				var first string
				for order := range orders {
					random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
					arguments := "{" + strings.Join(members, ",") + "}"
					effect, succeeded := effectOf(t, session, program, arguments, root)
					if order == 0 {
						first = effect
					}
					if effect != first {
						t.Fatalf("%s gave\n%s\n\nand another order gave\n%s", arguments, effect, first)
					}
					if succeeded {
						successes[effect] = true
					}
				}
			}
			if len(successes) < 2 {
				t.Errorf("the calls that succeeded had only %d different effects", len(successes))
			}
		})
	}
}

func serveInstalled(t *testing.T, program, root string) *mcp.ClientSession {
	path := filepath.Join("/usr/bin", program)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip(program, "is not installed")
	}
	cmd := exec.Command(filepath.Join(binDir, "cli2mcp"), "--cwd", root, path)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// effectOf makes a call in a fresh folder, and describes its output and the files that it leaves.
func effectOf(t *testing.T, session *mcp.ClientSession, tool, arguments, root string) (effect string, succeeded bool) {
	if err := refill(root); err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError && !strings.Contains(text, "keys have no order") && !strings.Contains(text, "no safe place") {
		t.Fatalf("%s failed: %s", arguments, text)
	}
	if _, err := os.Stat(filepath.Join(root, "d/keep")); err != nil {
		t.Fatalf("%s: %v", arguments, err)
	}
	lines := strings.Split(text, "\n")
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		lines = append(lines, "file "+path)
		for _, name := range archivedNames(filepath.Join(root, path)) {
			lines = append(lines, path+" holds "+name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n"), !result.IsError
}

func refill(root string) error {
	for _, entry := range must(os.ReadDir(root)) {
		if err := os.RemoveAll(filepath.Join(root, entry.Name())); err != nil {
			return err
		}
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range []string{"f", "sub/g"} {
		must(writer.CreateHeader(&zip.FileHeader{Name: name, Modified: time.Unix(1e9, 0)}))
	}
	if err := writer.Close(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(root, "d/sub"), 0o755); err != nil {
		return err
	}
	for name, content := range map[string]string{
		"d/keep": "", "d/a.tmp": "", "d/sub/b.tmp": "",
		"list":    ".\n",
		"old.zip": archive.String(),
		"mod.py":  "import sys\nprint(__debug__, sys.warnoptions, sys.argv[1:])\n",
		"mod.js":  "globalThis.loaded = true\n",
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func archivedNames(path string) (names []string) {
	switch filepath.Ext(path) {
	case ".zip":
		data := must(os.ReadFile(path))
		for _, file := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
			names = append(names, file.Name)
		}
	case ".tar":
		reader := tar.NewReader(bytes.NewReader(must(os.ReadFile(path))))
		for header, err := reader.Next(); err == nil; header, err = reader.Next() {
			names = append(names, header.Name)
		}
	}
	return names
}
