//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
)

const (
	readAccess  = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	writeAccess = readAccess | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSRefer | ll.AccessFSIoctlDev |
		ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSym | ll.AccessFSMakeFifo | ll.AccessFSMakeSock
	// fileAccess is the part that a rule for something other than a folder may hold.
	fileAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate |
		ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
)

// landlockConfigs is indexed by ABI. BestEffort is never used: it can yield no sandbox and no error.
var landlockConfigs = []landlock.Config{
	{}, landlock.V1, landlock.V2, landlock.V3, landlock.V4, landlock.V5,
	landlock.V6, landlock.V7, landlock.V8, landlock.V9, landlock.V10,
}

func landlockConfig(abi int) landlock.Config {
	return landlockConfigs[min(abi, len(landlockConfigs)-1)]
}

func (l *launch) landlockConfig() landlock.Config {
	config := landlockConfig(l.plan.ABI)
	if l.plan.filter.AnyAddress {
		config.HandledAccessNet = 0
	}
	return config
}

// buildRuleset runs for each call, because a rule holds a file and not its name, and files get replaced.
func (l *launch) buildRuleset() (err error) {
	l.ruleset, _, err = l.landlockConfig().NewRulesetFD(l.portRules()...)
	if err != nil {
		return err
	}
	if l.ruleset < 0 {
		return errors.New("the Landlock ruleset would restrict nothing")
	}
	l.theirs = append(l.theirs, l.ruleset)
	for _, dir := range l.Policy.Scratch {
		if err := l.grant(dir, writeAccess, noLinks); err != nil {
			return fmt.Errorf("the folder %s cannot be opened: %w", dir, err)
		}
	}
	for _, rule := range l.placedRules() {
		err := l.grantRule(rule)
		if errors.Is(err, unix.ELOOP) {
			return fmt.Errorf("the granted path %s has been replaced by a link; restart the server if that was meant", rule.Path)
		} else if err != nil {
			return fmt.Errorf("the granted path %s cannot be opened: %w", rule.Path, err)
		}
	}
	return nil
}

// placedRule is a rule, and what the policy says of the folder above it.
type placedRule struct {
	sandbox.Rule
	inGated, inReadable bool
}

// placeRules compares each rule with every other, so it is done once and not for each call.
func placeRules(policy sandbox.Policy) (placed []placedRule) {
	for _, rule := range policy.Rules {
		next := placedRule{Rule: rule}
		if rule.GrantsPath() && !paths.IsRoot(rule.Path) {
			next.inGated = policy.Gates(filepath.Dir(rule.Path))
			next.inReadable = policy.Reads(filepath.Dir(rule.Path))
		}
		placed = append(placed, next)
	}
	return placed
}

func (l *launch) grantRule(rule placedRule) error {
	switch {
	case rule.Kind == sandbox.Raw:
		return l.grant(rule.Path, writeAccess, noLinks)
	case rule.Kind == sandbox.Socket:
		_ = l.grant(rule.Path, ll.AccessFSResolveUnix, noLinks) // its server may be restarting
	case !rule.GrantsPath() || rule.inGated:
		// Inside a gated grant, a rule is the judge's to heed.
	case rule.Kind == sandbox.ReadWrite:
		return l.grant(rule.Path, readAccess, noLinks) // only the keeper writes there
	case rule.inReadable:
		_ = l.grantAround(rule.Path, noLinks) // it only names a protected file, which need not exist
	default:
		return l.grantAround(rule.Path, noLinks)
	}
	return nil
}

// portRules are all there is to stop a connection where there is no broker.
func (l *launch) portRules() (rules []landlock.Rule) {
	if l.plan.ABI < abiTCP || l.plan.filter.AnyAddress || l.plan.filter.Connect == seccomp.Brokered {
		return nil
	}
	for _, rule := range l.Policy.Rules {
		if rule.Kind == sandbox.Net && rule.Host == "" {
			rules = append(rules, landlock.ConnectTCP(rule.Port))
		}
	}
	if l.plan.dns {
		rules = append(rules, landlock.ConnectTCP(sandbox.DNSPort))
	}
	if l.plan.filter.UDP {
		rules = append(rules, landlock.ConnectSendUDP(sandbox.DNSPort), landlock.BindUDP(0))
	}
	return rules
}

// grantAround grants reading. Rights only add up, so to leave out a denied file, the
// folders above it are only listed, and their other entries are granted one by one.
func (l *launch) grantAround(path string, how *unix.OpenHow) error {
	holdsDenied := func(denied string) bool { return paths.Within(denied, path) }
	if !slices.ContainsFunc(l.unreadable.skipped, holdsDenied) {
		return l.grant(path, readAccess, how)
	}
	if slices.Contains(l.unreadable.skipped, path) {
		return nil
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		_ = l.grantAround(filepath.Join(path, entry.Name()), exactly) // it may be gone already
	}
	return l.grant(path, ll.AccessFSReadDir, how)
}

// finishRuleset adds the base grants while the supervisor is busy with mounts, then lets the
// command go on. What cannot be added stays denied, and the program says what it lacks.
func (l *launch) finishRuleset() {
	grantAll := func(all []string, access uint64, how *unix.OpenHow) {
		for _, path := range all {
			_ = l.grant(path, access, how)
		}
	}
	grantAll(installed.SystemDirs(), readAccess, noLinks)
	grantAll(l.Policy.Installed, readAccess, noLinks)
	for _, file := range baseFiles() {
		if !l.plan.privateProc || !strings.HasPrefix(file.path, "/proc/") { // the call has all of its own
			_ = l.grant(file.path, file.access, following)
		}
	}
	grantAll(installed.WritableDevices, writeAccess&fileAccess, following)
	l.process.rulesetDone.Store(1)
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&l.process.rulesetDone)), futexWake, 1)
}

type baseFile struct {
	path   string
	access uint64
}

// baseFiles knows which of the system's files are no folders, which spares each a refused rule in every call.
var baseFiles = sync.OnceValue(func() (files []baseFile) {
	for _, path := range installed.SystemFiles() {
		file := baseFile{path, readAccess}
		if !paths.IsDir(path) {
			file.access &= fileAccess
		}
		files = append(files, file)
	}
	return files
})

// enforceRuleset has the command wait for finishRuleset, and enter the domain.
func (l *launch) enforceRuleset(b *sysprog.Block) {
	wait := b.Call("futex", unix.SYS_FUTEX, unsafe.Pointer(&l.process.rulesetDone), futexWait, 0)
	wait.OnZero(wait).OnError(nil) // it fails once the word has changed
	b.Call("enforce Landlock", unix.SYS_LANDLOCK_RESTRICT_SELF, l.ruleset, 0)
}

// The private forms of FUTEX_WAIT and FUTEX_WAKE, which work wherever memory is shared.
const futexWait, futexWake = 128, 129

var (
	following = &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC}
	noLinks   = &unix.OpenHow{Flags: following.Flags, Resolve: unix.RESOLVE_NO_SYMLINKS}
)

func (l *launch) grant(path string, access uint64, how *unix.OpenHow) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, how)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := ll.PathBeneathAttr{ParentFd: fd, AllowedAccess: access & uint64(l.landlockConfig().HandledAccessFS)}
	err = ll.LandlockAddPathBeneathRule(l.ruleset, &rule, 0)
	if errors.Is(err, unix.EINVAL) {
		rule.AllowedAccess &= fileAccess
		err = ll.LandlockAddPathBeneathRule(l.ruleset, &rule, 0)
	}
	return err
}

// grantOwnPaths has the command add the paths that only it can open.
func (l *launch) grantOwnPaths(b *sysprog.Block) {
	grant := func(path string, access uint64, how *unix.OpenHow) (opened, added *sysprog.Step) {
		rule := &struct {
			access uint64
			fd     uintptr
		}{access: access & uint64(l.landlockConfig().HandledAccessFS)}
		opened = b.Call("open "+path, unix.SYS_OPENAT2, unix.AT_FDCWD, path, unsafe.Pointer(how),
			unix.SizeofOpenHow).Into(&rule.fd)
		return opened, b.Call("grant "+path, unix.SYS_LANDLOCK_ADD_RULE, l.ruleset, ll.RuleTypePathBeneath,
			unsafe.Pointer(rule), 0)
	}
	if l.plan.privateShm {
		grant("/dev/shm", writeAccess, noLinks)
	} else {
		grant(l.private, writeAccess, noLinks)
	}
	if l.plan.privateTerminals {
		for _, path := range []string{"/dev/pts", "/dev/ptmx"} {
			grant(path, ll.AccessFSReadFile|ll.AccessFSWriteFile|ll.AccessFSIoctlDev, following)
		}
	}
	if l.plan.privateProc {
		grant("/proc", readAccess, noLinks)
		return
	}
	opened, added := grant("/proc/self", readAccess, following)
	opened.OnError(nil)
	added.OnError(nil)
}
