package sandbox

// Witness sees each change that a call makes through the gate.
type Witness interface {
	// Observe must call act once, and return its error. Until it returns, no call of this server can
	// change a name in a gated grant, so the paths mean what they say and pass through no link. It is
	// never called twice at once for one call, and runs with no more authority than the call has.
	Observe(change Change, act func() error) error
}

// Change is one step of a call's work on the file system.
type Change struct {
	Kind ChangeKind
	// Path is resolved. To is the second path of a Move or an Exchange.
	Path, To string
}

// ChangeKind says what a Change does.
type ChangeKind int

// The kinds of change.
const (
	// Create makes a name where there was none: a file, a folder, a link of either kind, a FIFO or a socket.
	Create ChangeKind = iota
	// Modify opens a regular file for writing, truncates it, or replaces it by another. What is then
	// written to an open file is not seen, and may be nothing.
	Modify
	// Remove takes away the name of a file, a link or an empty folder.
	Remove
	// Move renames Path, of any kind, to To, and replaces what is there.
	Move
	// Exchange swaps two names.
	Exchange
	// ChangeMode may change the permission bits, the owner or the times, and not the content.
	ChangeMode
)
