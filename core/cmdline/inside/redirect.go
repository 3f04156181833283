package inside

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
)

// Redirection connects one of the three standard streams.
type Redirection struct {
	Stream int
	How    How
	// Target is a path, or for Copy the number of a stream.
	Target string
}

// How is a redirection's operator.
type How string

// The operators.
const (
	Read   How = "<"
	Write  How = ">"
	Append How = ">>"
	Copy   How = ">&"
)

var openFlags = map[How]int{
	Read:   os.O_RDONLY,
	Write:  os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	Append: os.O_WRONLY | os.O_CREATE | os.O_APPEND,
}

func (r Redirection) String() string { return strconv.Itoa(r.Stream) + string(r.How) + r.Target }

// RedirectArgs returns the arguments that have this binary redirect, and then become the program at path.
func RedirectArgs(redirections []Redirection, path string, argv []string) []string {
	args := []string{redirectArg}
	for _, r := range redirections {
		args = append(args, strconv.Itoa(r.Stream), string(r.How), r.Target)
	}
	return slices.Concat(args, []string{"--", path}, argv)
}

func redirectAndRun(args []string) error {
	for ; len(args) >= 3 && args[0] != "--"; args = args[3:] {
		stream, err := strconv.Atoi(args[0])
		if err == nil {
			err = Redirection{Stream: stream, How: How(args[1]), Target: args[2]}.apply()
		}
		if err != nil {
			return err
		}
	}
	if len(args) < 3 {
		return errors.New("no program is named")
	}
	return fmt.Errorf("cannot run %s: %w", args[1], become(args[1], args[2:]))
}

func (r Redirection) apply() error {
	if r.How == Copy {
		from, err := strconv.Atoi(r.Target)
		return cmp.Or(err, duplicate(from, r.Stream))
	}
	file, err := os.OpenFile(r.Target, openFlags[r.How], 0o666)
	if err != nil && r.How == Read {
		return fmt.Errorf("cannot open %s: %w", r.Target, errors.Unwrap(err))
	}
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", r.Target, errors.Unwrap(err))
	}
	defer file.Close()
	return duplicate(int(file.Fd()), r.Stream)
}
