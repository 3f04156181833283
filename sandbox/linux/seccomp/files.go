//go:build linux && (amd64 || arm64)

package seccomp

import "golang.org/x/sys/unix"

// Operation is what a system call does with a file, whichever of its forms is used.
type Operation int

// The operations. Those from Chmod on change what Landlock does not see.
const (
	Open Operation = iota + 1
	OpenHow
	Creat
	Execute
	Truncate
	Mkdir
	Mknod
	Symlink
	Link
	Unlink
	Rmdir
	Rename
	Bind
	Chmod
	Chown
	SetTimes
	SetAttribute
	RemoveAttribute
)

// ChangesMetadata reports whether Landlock is blind to the operation.
func (o Operation) ChangesMetadata() bool { return o >= Chmod }

// None stands for an argument that a call does not have.
const None = -1

// Location says which arguments of a call name a file.
type Location struct {
	Dir, Path int
}

func byPath(path int) Location { return Location{None, path} }

// at is for a directory descriptor that a path follows.
func at(dir int) Location { return Location{dir, dir + 1} }

// byDescriptor is for a call whose first argument is the open file.
var byDescriptor = Location{0, None}

// FileCall is the shape of one system call that names a file.
type FileCall struct {
	Operation Operation
	// File is what the call acts on, and To the new name of a link or a rename.
	File, To Location
	// Rest is the first of the operation's own arguments: open's flags, a mode, an owner, a link's text.
	Rest int
	// Flags is the argument with AT_ or RENAME_ flags, or 0 if there is none.
	Flags int
	// NoFollow marks a form that acts on a link itself.
	NoFollow bool
}

// FileCalls holds every call that the filter can show to the broker because of a file.
var FileCalls = withOldForms(map[uint32]FileCall{
	unix.SYS_OPENAT:    {Operation: Open, File: at(0), Rest: 2},
	unix.SYS_OPENAT2:   {Operation: OpenHow, File: at(0), Rest: 2},
	unix.SYS_EXECVE:    {Operation: Execute, File: byPath(0)},
	unix.SYS_EXECVEAT:  {Operation: Execute, File: at(0), Flags: 4},
	unix.SYS_TRUNCATE:  {Operation: Truncate, File: byPath(0), Rest: 1},
	unix.SYS_MKDIRAT:   {Operation: Mkdir, File: at(0), Rest: 2},
	unix.SYS_MKNODAT:   {Operation: Mknod, File: at(0), Rest: 2},
	unix.SYS_SYMLINKAT: {Operation: Symlink, File: at(1), Rest: 0},
	unix.SYS_LINKAT:    {Operation: Link, File: at(0), To: at(2), Flags: 4},
	unix.SYS_UNLINKAT:  {Operation: Unlink, File: at(0), Flags: 2},
	unix.SYS_RENAMEAT:  {Operation: Rename, File: at(0), To: at(2)},
	unix.SYS_RENAMEAT2: {Operation: Rename, File: at(0), To: at(2), Flags: 4},
	unix.SYS_BIND:      {Operation: Bind},

	unix.SYS_FCHMOD:       {Operation: Chmod, File: byDescriptor, Rest: 1},
	unix.SYS_FCHMODAT:     {Operation: Chmod, File: at(0), Rest: 2},
	unix.SYS_FCHMODAT2:    {Operation: Chmod, File: at(0), Rest: 2, Flags: 3},
	unix.SYS_FCHOWN:       {Operation: Chown, File: byDescriptor, Rest: 1},
	unix.SYS_FCHOWNAT:     {Operation: Chown, File: at(0), Rest: 2, Flags: 4},
	unix.SYS_UTIMENSAT:    {Operation: SetTimes, File: at(0), Rest: 2, Flags: 3},
	unix.SYS_SETXATTR:     {Operation: SetAttribute, File: byPath(0), Rest: 1},
	unix.SYS_LSETXATTR:    {Operation: SetAttribute, File: byPath(0), Rest: 1, NoFollow: true},
	unix.SYS_FSETXATTR:    {Operation: SetAttribute, File: byDescriptor, Rest: 1},
	unix.SYS_REMOVEXATTR:  {Operation: RemoveAttribute, File: byPath(0), Rest: 1},
	unix.SYS_LREMOVEXATTR: {Operation: RemoveAttribute, File: byPath(0), Rest: 1, NoFollow: true},
	unix.SYS_FREMOVEXATTR: {Operation: RemoveAttribute, File: byDescriptor, Rest: 1},
})

// addFileCallRules covers one call. Its first rule that matches decides.
func (f Filter) addFileCallRules(rules callRules, number uint32, call FileCall) {
	if f.SetID != Allowed {
		rules.add(number, f.setIDRules(call)...)
	}
	if f.Gate || f.Reads {
		rules.add(number, f.gateRules(call)...)
	}
	if f.OpenFileTimes && !f.Trace && call.Operation == SetTimes {
		rules.add(number, when(allow, equals(uint32(call.File.Path), 0)))
	}
	if f.OpenFileOwner && call.Operation == Chown && call.File == byDescriptor {
		rules.add(number, always(allow))
	}
	if f.Metadata != Allowed && call.Operation.ChangesMetadata() {
		rules.add(number, always(f.Metadata.verdict()))
	}
	if f.DenyTruncate {
		rules.add(number, truncationRules(call)...)
	}
	if f.OwnObjects && call.Operation == Open {
		rules.add(number, when(notify, argument{uint32(call.Rest), unix.O_ACCMODE, unix.O_RDWR}))
	}
	namesSharedMemory := f.OwnObjects && f.NoNamespaces && (call.Operation == Link || call.Operation == Unlink)
	if namesSharedMemory || f.Trace && call.Operation != Bind || f.Connect == Brokered && call.Operation == Bind {
		rules.add(number, always(notify))
	}
}

// gateRules hand the broker what it must judge by name.
func (f Filter) gateRules(call FileCall) []callRule {
	flags := uint32(call.Rest)
	switch operation := call.Operation; {
	case operation == OpenHow:
		return []callRule{always(absent)} // its flags are out of seccomp's sight
	case operation == Open && (f.Reads || f.AllOpens):
		return []callRule{when(allow, hasBits(flags, unix.O_PATH)), always(notify)}
	case operation == Open && !f.Trace:
		onlyReads := argument{flags, unix.O_ACCMODE | unix.O_CREAT | unix.O_TRUNC, 0}
		return []callRule{when(allow, onlyReads), always(notify)}
	case operation == Execute && f.Reads, operation != Execute && !operation.ChangesMetadata() && f.Gate:
		return []callRule{always(notify)}
	}
	return nil
}

// setIDRules keep a call from leaving a program that runs as the server's user. Only the broker can
// tell a folder, where the bits are harmless.
func (f Filter) setIDRules(call FileCall) (rules []callRule) {
	if call.Operation == OpenHow {
		return []callRule{always(absent)} // its mode is out of seccomp's sight
	}
	rest := uint32(call.Rest)
	for _, bit := range []uint32{unix.S_ISUID, unix.S_ISGID} {
		switch call.Operation {
		case Chmod:
			rules = append(rules, when(f.SetID.verdict(), hasBits(rest, bit)))
		case Creat, Mknod:
			rules = append(rules, when(denied, hasBits(rest, bit)))
		case Open:
			rules = append(rules,
				when(denied, hasBits(rest, unix.O_CREAT), hasBits(rest+1, bit)),
				when(denied, hasBits(rest, unix.O_TMPFILE), hasBits(rest+1, bit)))
		}
	}
	return rules
}

// truncationRules refuse the ways to truncate a file that need no right to write it.
func truncationRules(call FileCall) []callRule {
	truncatesIn := func(mode uint32) callRule {
		return when(fail(unix.EACCES), argument{uint32(call.Rest), unix.O_ACCMODE | unix.O_TRUNC, mode | unix.O_TRUNC})
	}
	switch call.Operation {
	case Truncate:
		return []callRule{always(fail(unix.EACCES))}
	case OpenHow:
		return []callRule{always(absent)}
	case Open:
		return []callRule{truncatesIn(unix.O_RDONLY), truncatesIn(unix.O_ACCMODE)}
	}
	return nil
}
