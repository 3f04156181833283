package installed

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// systemTrees hold programs, libraries and their data. /usr is listed part by part, because
// /usr/src and /usr/local/etc often hold applications and their secrets.
var systemTrees = []string{
	"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr/*", "/usr/local/*",
	"/nix/store", "/gnu/store", "/var/lib/texmf", "/var/cache/fontconfig", "/var/lib/ghostscript",
}

var notSystemTrees = []string{
	"/usr/src", "/usr/app", "/usr/home", "/usr/tmp",
	"/usr/local", "/usr/local/etc", "/usr/local/src", "/usr/local/var",
}

// harmlessFiles are read by libc or by common programs, many of which stop if one is present
// but denied. /etc as a whole is never granted: root can read the shadow file without capabilities.
var harmlessFiles = []string{
	"/etc/ld.so.cache", "/etc/ld.so.preload", "/etc/ld-musl-*", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf",
	"/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols",
	"/etc/localtime", "/etc/timezone", "/etc/locale.alias", "/etc/os-release", "/etc/debian_version", "/etc/lsb-release",
	"/etc/gitconfig", "/etc/gitattributes", "/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf",
	"/etc/crypto-policies", "/etc/gnutls/config",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust/extracted",
	"/etc/ca-certificates/extracted",
	"/etc/mime.types", "/etc/magic", "/etc/fonts", "/etc/papersize", "/etc/texmf", "/etc/groff", "/etc/manpath.config",
	"/etc/python3*", "/etc/perl", "/etc/julia", "/etc/dotnet", "/etc/java-*", "/etc/ImageMagick-*", "/etc/ghostscript",
	"/etc/R/Renviron", "/etc/R/ldpaths", "/etc/maven/m2.conf", "/etc/maven/logging", "/etc/dpkg", "/etc/wgetrc",
	"/etc/php/*/cli", "/etc/php/*/mods-available", "/etc/php.ini", "/etc/php.d", "/etc/php/php.ini", "/etc/php/conf.d",
	"/usr/local/etc/php",
	"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/filesystems",
	"/sys/devices/system/cpu", "/dev/random", "/dev/urandom",
}

// WritableDevices can be written by every call. Its session is new, so /dev/tty can only be a pty of its own.
var WritableDevices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty"}

// SystemDirs returns the system trees of this machine, resolved, with none inside another.
var SystemDirs = sync.OnceValue(func() []string {
	var dirs []string
	for _, dir := range present(systemTrees) {
		target := paths.Resolve(dir)
		if !slices.Contains(notSystemTrees, dir) && !paths.HoldsHome(target) && paths.IsDir(target) {
			dirs = append(dirs, target)
		}
	}
	return paths.Outermost(dirs)
})

// SystemFiles returns the harmless files that exist. They are not resolved: only root can redirect them.
var SystemFiles = sync.OnceValue(func() []string { return present(slices.Concat(harmlessFiles, cgroupLimits())) })

// cgroupLimits returns the files that may state this process's share of the machine. Runtimes size
// their heaps and thread pools by them, and some stop if one is denied.
func cgroupLimits() (found []string) {
	files := map[string][]string{ // by version 1's controller; version 2 names none
		"":       {"memory.max", "memory.high", "cpu.max"},
		"memory": {"memory.limit_in_bytes"},
		"cpu":    {"cpu.cfs_quota_us", "cpu.cfs_period_us"},
	}
	memberships, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		for controller := range strings.SplitSeq(controllers, ",") {
			for _, file := range files[controller] {
				root := filepath.Join("/sys/fs/cgroup", controller) // in a container, the group is mounted here
				found = append(found, filepath.Join(root, file), filepath.Join(root, filepath.Clean("/"+group), file))
			}
		}
	}
	return slices.Compact(found)
}

// present returns the paths that exist. A pattern may end in *, or have a folder that is *.
func present(patterns []string) []string {
	var found []string
	listings := map[string][]os.DirEntry{}
	for _, pattern := range patterns {
		if strings.Contains(pattern, "/*/") {
			matches, _ := filepath.Glob(pattern)
			found = append(found, matches...)
			continue
		}
		prefix, wild := strings.CutSuffix(pattern, "*")
		if !wild {
			if paths.Exists(pattern) {
				found = append(found, pattern)
			}
			continue
		}
		dir, start := filepath.Split(prefix)
		if _, ok := listings[dir]; !ok {
			listings[dir], _ = os.ReadDir(dir)
		}
		for _, entry := range listings[dir] {
			if strings.HasPrefix(entry.Name(), start) {
				found = append(found, dir+entry.Name())
			}
		}
	}
	return found
}

// AlwaysGranted returns what calls under a policy can read with no rule for it.
func AlwaysGranted(policy sandbox.Policy) []string {
	return slices.Concat(SystemDirs(), SystemFiles(), WritableDevices, policy.Installed)
}

// TempParent returns a folder for temporary files that, if possible, no rule grants. In a granted
// one, calls could see each other's files.
func TempParent(policy sandbox.Policy) string {
	for _, dir := range []string{os.TempDir(), "/tmp", "/var/tmp", os.Getenv("XDG_RUNTIME_DIR")} {
		usable := filepath.IsAbs(dir) && paths.IsDir(dir) && paths.CheckLinks(dir, policy.Untrusted) == nil
		if usable && policy.Untouched(paths.Resolve(dir)) {
			return paths.Resolve(dir)
		}
	}
	return paths.Resolve(os.TempDir())
}
