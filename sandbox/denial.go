package sandbox

// Denial is one thing that a call was seen to be refused.
type Denial struct {
	Access Access
	// Target is a resolved path, or a host and port.
	Target string
	// Rule would allow it, unless it is a deny rule, which is then what forbids it. It is zero where
	// no rule would help.
	Rule Rule
	// Reason is empty where no rule grants the target, and otherwise says why a grant did not suffice.
	Reason Reason
	// Tentative is set for opening an existing file to read and write it. Programs then often settle for reading.
	Tentative bool
}

// ReasonsFirst orders denials. One inside a grant has a Reason, and is the harder to guess.
func ReasonsFirst(a, b Denial) int { return min(len(b.Reason), 1) - min(len(a.Reason), 1) }

// Access is a kind of thing that can be denied.
type Access string

// The kinds of access.
const (
	Read    Access = "read"
	Write   Access = "write"
	Connect Access = "connect"
	Accept  Access = "listen"
)

// Reason is a clause that says why something was denied.
type Reason string

// The reasons that are always put the same way.
const (
	RunsLater      Reason = "it would be run later, outside the sandbox"
	Secret         Reason = "it may hold secrets"
	DeniedByRule   Reason = "a rule denies it"
	ReadOnlyByRule Reason = "a rule makes it read-only"
	Trusted        Reason = "the server relies on it"
	ServersOwn     Reason = "it is the server's own"
	HoldsRawGrant  Reason = "it holds a raw: grant, which cannot move"
	OnlyLoopback   Reason = "a call can listen only on loopback"
	SetID          Reason = "no call can leave a set-user-ID or set-group-ID file"
)

// ConfigKey is the reason for refusing a repository's config.
func ConfigKey(key string) Reason {
	return Reason("git's setting " + key[:min(len(key), 200)] + " is not known to run nothing")
}

// Unreadable is the reason for refusing a write that cannot be judged.
func Unreadable(path string) Reason {
	return Reason(path + " cannot be read, so it is not known what would run later")
}
