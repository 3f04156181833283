// Package attempt holds single actions for a process to try from inside a sandbox, on things that
// its caller made for the purpose.
package attempt

import (
	"fmt"
	"os"
)

// Actions maps a name to an action on a target. It is empty where there is no sandbox.
var Actions = map[string]func(target string) error{}

// Refused is the exit code of an action that failed, as against one that could not be tried.
const Refused = 3

// Main tries one action, and exits.
func Main(action, target string) {
	if Actions[action] == nil {
		fmt.Fprintf(os.Stderr, "no such action: %q\n", action)
		os.Exit(2)
	}
	if err := Actions[action](target); err != nil {
		fmt.Fprintln(os.Stderr, "refused:", err)
		os.Exit(Refused)
	}
	fmt.Println("done")
	os.Exit(0)
}
