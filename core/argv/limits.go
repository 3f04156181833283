package argv

import "fmt"

// Limits on one call. Linux starts no program with more than 6 MiB of arguments, and with the
// usual 8 MiB stack it has no room for the pointers to maxWords of them.
const (
	maxKeys  = 10_000
	maxWords = 250_000
	maxBytes = 6 << 20
)

const tooLargeAdvice = "split the call, or send the data in stdin or a file"

var (
	errTooManyKeys  = fmt.Errorf("the call has more keys than the limit of %d", maxKeys)
	errTooManyWords = fmt.Errorf("the call has more arguments than the limit of %d; %s", maxWords, tooLargeAdvice)
	errTooManyBytes = fmt.Errorf("the arguments are larger than the limit of %d MiB; %s", maxBytes>>20, tooLargeAdvice)
)

// argvSize is how much of the limits a call has used so far.
type argvSize struct{ words, bytes int }

func (s *argvSize) add(words []string) error {
	s.words += len(words)
	for _, word := range words {
		s.bytes += len(word)
	}
	switch {
	case s.words > maxWords:
		return errTooManyWords
	case s.bytes > maxBytes:
		return errTooManyBytes
	}
	return nil
}
