// Package inside does a shell's work on files for one stage, from inside that stage's sandbox: it expands
// patterns, and opens redirections. So the kernel and the write gate judge both, as they do the program.
//
// It is this binary, run with a hidden argument. The launcher could open files itself, but until execve it
// shares the server's memory, which /proc/self/mem would then lead to.
package inside

import (
	"fmt"
	"os"
)

const (
	expandArg   = "--internal-expand"
	redirectArg = "--internal-redirect"
)

// The work is done while the binary initialises, ahead of the server's slower libraries.
func init() {
	if len(os.Args) < 2 {
		return
	}
	var err error
	switch os.Args[1] {
	case expandArg:
		err = printMatches(os.Args[2:])
	case redirectArg:
		err = redirectAndRun(os.Args[2:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}
