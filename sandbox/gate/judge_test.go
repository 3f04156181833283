//go:build unix

package gate

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// tree is a View of files in memory. Content that starts with "-> " is a link, and "unreadable" cannot be read.
type tree struct {
	files fstest.MapFS
}

func treeOf(files map[string]string) tree {
	t := tree{fstest.MapFS{}}
	for path, content := range files {
		file := &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		t.files[path[1:]] = file
	}
	return t
}

func (t tree) Lstat(path string) (Kind, error) {
	info, err := t.files.Lstat(path[1:])
	if err != nil {
		return Absent, err
	}
	return map[fs.FileMode]Kind{0: File, fs.ModeDir: Folder, fs.ModeSymlink: Link}[info.Mode().Type()], nil
}

func (t tree) ReadLink(path string) (string, error) {
	if kind, err := t.Lstat(path); err == nil && kind != Link {
		return "", syscall.EINVAL
	}
	return t.files.ReadLink(path[1:])
}

func (t tree) ReadFile(path string) ([]byte, error) {
	content, err := t.files.ReadFile(path[1:])
	if string(content) == "unreadable" {
		return nil, fs.ErrPermission
	}
	return content, err
}

func (t tree) ReadDir(path string) ([]fs.DirEntry, error) {
	if kind, _ := t.Lstat(path); kind != Folder {
		return nil, fs.ErrNotExist
	}
	return t.files.ReadDir(path[1:])
}

func (t tree) MadeByCall(dir string) bool { return paths.Within(dir, "/p/cloned") }

var project = map[string]string{
	"/p/.git/config":                  "[core]\nhooksPath = tools/hooks\n[include]\npath = ../shared.config\n",
	"/p/.git/hooks/pre-push":          "-> ../../scripts/push",
	"/p/.git/worktrees/w/commondir":   "../..\n",
	"/p/.mcp.json":                    "-> config/mcp.json",
	"/p/config/mcp.json":              "",
	"/p/scripts/push":                 "",
	"/p/docs/page":                    "",
	"/p/keys/a.pem":                   "",
	"/p/plain/file":                   "",
	"/p/app/.vscode/tasks.json":       "",
	"/p/lib/.git/hooks/pre-commit":    "",
	"/p/bare/HEAD":                    "",
	"/p/bare/objects/x":               "",
	"/p/bare/refs/x":                  "",
	"/p/bare/config":                  "[core]\nhooksPath = own\n[include]\npath = more\n",
	"/p/.husky/config":                "",
	"/p/half/HEAD":                    "",
	"/p/half/refs/x":                  "",
	"/p/half/config":                  "[core]\nfsmonitor = id\n",
	"/p/staged/tasks.json":            "",
	"/p/armed/tools/hooks/pre-commit": "",
	"/p/blind/.git/config":            "unreadable",
	"/p/.envrc":                       "",
	"/home/.bashrc":                   "-> ../p/dotfiles/bashrc",
}

func projectJudge(t *testing.T) *Judge {
	policy := sandbox.Policy{Dir: "/p", Rules: []sandbox.Rule{
		{Kind: sandbox.ReadWrite, Path: "/p"},
		{Kind: sandbox.ReadWrite, Path: "/p/.envrc"},
		{Kind: sandbox.ReadOnly, Path: "/p/docs"},
		{Kind: sandbox.Raw, Path: "/p/out/build"},
	}}
	glob, err := sandbox.ParseGlob("/p/keys/*.pem")
	if err != nil {
		t.Fatal(err)
	}
	policy.Denials = []sandbox.DeniedPath{{Rule: sandbox.Rule{Kind: sandbox.Deny, Path: "/p/keys/*.pem"}, Glob: glob}}
	facts := Facts{Home: "/home", ConfigHome: "/home/.config"}
	facts.Trusted = []string{"/p/etc/tools.yaml"}
	facts.Hidden = []string{"/p/log"}
	return New(policy, facts, treeOf(project))
}

func ask(j *Judge, question string) *sandbox.Denial {
	words := strings.SplitN(question, " ", 3)
	path := "/p/" + words[1]
	switch words[0] {
	case "read":
		return j.Read(path, File)
	case "remove":
		return j.Remove(path, j.kind(path))
	case "mkdir":
		return j.Write(path, Folder)
	case "symlink":
		return j.Write(path, Link)
	case "chmod":
		return j.ChangeMetadata(path, j.kind(path))
	case "move":
		return j.MoveFolder(path, "/p/"+words[2])
	case "install":
		old, _ := j.view.ReadFile(path)
		return j.Install(path, old, []byte(words[2]))
	}
	return j.Alias(path) // any write that shows no content
}

func TestWhatWouldRunLaterOrIsDeniedIsRefused(t *testing.T) {
	for _, question := range []string{
		"write .git/hooks/post-commit", "write .GIT/Hooks/post-commit", "write .git/con\ufb01g", "write .git/commondir",
		"write tools/hooks/pre-commit", "write scripts/push", "write shared.config", "write lib/.git/hooks/x",
		"write bare/hooks/update", "write bare/config", "write node_modules/a/.git/hooks/x",
		"write config/mcp.json", "write .vscode/tasks.json", "write app/.envrc", "write dotfiles/bashrc",
		"write docs/new", "write keys/b.pem", "write .env.local", "write etc/tools.yaml", "write log",
		"write blind/file", "write bare/own/update", "write bare/more", "write .git/tools/hooks/pre-receive",
		"write .git/hooks/pre-commit.sample.sh", "write .helix/languages.toml", "write app/.github/hooks/a.json",
		"chmod .husky/config", "chmod scripts/push",
		"install bare/config [remote \"a\"]\nurl = ext::sh [::1]",
		"read keys/a.pem", "read .env", "read log",
		"remove .mcp.json", "remove .git/hooks/pre-push", "remove docs/page",
		"mkdir half/objects", "symlink .vscode", "symlink tools", "symlink plain/.git", "symlink etc",
		"move staged .vscode", "move staged plain/.vscode", "move plain .git/hooks", "move armed/tools tools",
		"move half plain/.git", "move .git aside", "move config aside", "move docs aside", "move keys aside",
		"move out aside", "move .git/worktrees/w w", "move .git/worktrees aside",
		"install .git/config [alias]\nst = !id", "install .git/config [core]\nworktree = /home",
		"install armed/.git gitdir: ../.git/worktrees/w", "install plain/.git gitdir: /elsewhere",
		"install .git/worktrees/w/commondir /p/half",
	} {
		if ask(projectJudge(t), question) == nil {
			t.Errorf("allowed: %q", question)
		}
	}
}

func TestOrdinaryWorkIsAllowed(t *testing.T) {
	for _, question := range []string{
		"write src/hooks/use.ts", "write config/other.json", "write plain/config", "write .git/index",
		"write .git/refs/remotes/origin/config", "write .git/hooks/pre-commit.sample", "write .envrc",
		"write node_modules/a/.vscode/settings.json", "write cloned/.vscode/settings.json",
		"write .env.example", "write app/.env", "write keys/readme",
		"write .git/hooks/.update.sample.aPBxWp", "write .github/workflows/ci.yml", "write bare/refs/heads/main",
		"chmod .git/config", "chmod blind/.git/config", "chmod .git/hooks", "chmod plain/config",
		"install bare/config [core]\nsharedRepository = 1\n[remote \"a\"]\nurl = git@[::1]:x",
		"read keys/readme", "read .env.example", "read .mcp.json",
		"remove lib/.git/hooks/pre-commit", "remove app/.vscode/tasks.json",
		"mkdir .env", "mkdir .vscode", "mkdir plain/.git", "mkdir bare/hooks", "symlink plain/link",
		"move app moved", "move lib moved", "move plain .vscode",
		"install .git/config " + project["/p/.git/config"] + "[user]\nname = a",
		"install plain/.git gitdir: ../.git/worktrees/w",
	} {
		if denial := ask(projectJudge(t), question); denial != nil {
			t.Errorf("%q: %+v", question, *denial)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for path := range project {
		f.Add(strings.TrimPrefix(path, "/p/"), "bare/hooks/update")
	}
	f.Add("a/.git/con\ufb01g", "blind/file")
	f.Add("keys/b.pem", ".vscode")
	f.Fuzz(func(t *testing.T, name, earlier string) {
		for _, given := range []string{name, earlier} {
			if !fs.ValidPath(given) || given == "." || len(given) > 200 || strings.ContainsAny(given, " \x00") {
				t.Skip()
			}
		}
		for _, guarded := range []string{"docs/" + name, "log/" + name, ".git/hooks/" + name + ".sh", name + "/.git/config"} {
			if ask(projectJudge(t), "write "+guarded) == nil {
				t.Errorf("allowed: write %s", guarded)
			}
		}
		used := projectJudge(t)
		for _, verb := range []string{"read ", "write ", "remove ", "mkdir ", "symlink ", "chmod ", "move staged "} {
			ask(used, verb+earlier)
			fresh := ask(projectJudge(t), verb+name)
			if later := ask(used, verb+name); (later == nil) != (fresh == nil) {
				t.Errorf("%s%s gives %+v, but after %s it gives %+v", verb, name, fresh, earlier, later)
			}
		}
		if ask(used, "read "+name) != nil && ask(used, "write "+name) == nil {
			t.Errorf("%s may not be read, but may get a second name", name)
		}
	})
}
