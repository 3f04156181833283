package toolset

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// dir is where the program runs unless a line names a directory. Empty means an empty folder.
func (s stageProgram) dir() string {
	policy := s.entry.Box.Policy
	if policy.Off {
		policy.Dir, _ = filepath.Abs(policy.Dir)
	}
	return policy.Dir
}

// checkMove refuses a directory that would undo what the entry has settled. In another one, the script
// or Makefile of its fixed arguments is another file, and a refused -C is had without the flag.
func (s stageProgram) checkMove(to string) error {
	calls := s.options.Calls
	settled := slices.Concat(s.entry.FixedArgs, calls.AllowFlags, calls.DenyFlags, calls.AskFlags)
	own := s.dir()
	isFilter := own == "" && !s.entry.Box.Policy.Reads(to)
	if to == "" || len(settled)+len(calls.DenyArgs) == 0 || isFilter || own != "" && to == paths.Resolve(own) {
		return nil
	}
	return fmt.Errorf(`its entry fixes or limits its arguments, so it runs only in %s; `+
		`leave out "cwd", and give paths as arguments`, cmp.Or(own, "an empty folder"))
}

// checkRedirections refuses a file that no sandbox would judge, or that cannot be there.
func (s stageProgram) checkRedirections(stage cmdline.Stage, dir string) error {
	for _, redirection := range stage.Redirections {
		file := redirection.Target
		switch {
		case redirection.How == inside.Copy || file == os.DevNull:
		case s.entry.Box.Policy.Off && !s.redirectsUnconfined:
			return fmt.Errorf("its sandbox is off, so nothing would limit %s %.80s; "+
				"pipe from or to a sandboxed program, or use the program's own arguments", redirection.How, file)
		case cmp.Or(dir, s.dir()) == "" && !filepath.IsAbs(file):
			return fmt.Errorf("it has no directory of its own to hold %.80s; redirect a program that has one, "+
				"or give an absolute path that this one is granted", file)
		}
	}
	return nil
}
