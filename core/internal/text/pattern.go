package text

import (
	"regexp"
	"sync"
)

// Pattern compiles an expression when it is first used, so that no start of the program pays for it.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
