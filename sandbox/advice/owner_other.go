//go:build !unix

package advice

const (
	mayRead = iota
	mayWrite
)

func userMay(string, uint32) bool { return true }

// HidesOwner reports whether calls can read a file, but not see who owns it.
func (a Advisor) HidesOwner(string) bool { return false }
