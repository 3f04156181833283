package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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
	"/etc/localtime", "/etc/timezone", "/etc/locale.alias", "/etc/os-release", "/etc/debian_version", "/etc/lsb-release",
	"/etc/gitconfig", "/etc/gitattributes", "/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies", "/etc/gnutls/config",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust/extracted", "/etc/ca-certificates/extracted",
	"/etc/mime.types", "/etc/magic", "/etc/fonts", "/etc/papersize", "/etc/texmf", "/etc/groff", "/etc/manpath.config",
	"/etc/python3*", "/etc/perl", "/etc/julia", "/etc/dotnet", "/etc/java-*", "/etc/ImageMagick-*", "/etc/ghostscript",
	"/etc/R/Renviron", "/etc/R/ldpaths", "/etc/maven/m2.conf", "/etc/maven/logging", "/etc/dpkg", "/etc/wgetrc",
	"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/filesystems",
	"/sys/devices/system/cpu", "/dev/random", "/dev/urandom",
}

// networkFiles are what name resolution reads.
var networkFiles = []string{
	"/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols",
}

var writableDevices = []string{"/dev/null", "/dev/zero", "/dev/full"}

// systemDirs returns the system trees of this machine, resolved, with none inside another.
var systemDirs = sync.OnceValue(func() []string {
	var dirs []string
	for _, dir := range present(systemTrees) {
		if target := resolve(dir); !slices.Contains(notSystemTrees, dir) && !holdsHome(target) && isDir(target) {
			dirs = append(dirs, target)
		}
	}
	return outermost(dirs)
})

// systemFiles are not resolved: only root can redirect them, and does, as with resolv.conf.
var (
	systemFiles        = sync.OnceValue(func() []string { return present(slices.Concat(harmlessFiles, cgroupLimits())) })
	systemNetworkFiles = sync.OnceValue(func() []string { return present(networkFiles) })
)

// cgroupLimits returns the files that may state this process's share of the machine. Runtimes size
// their heaps and thread pools by them, and some stop if one is denied.
func cgroupLimits() (paths []string) {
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
				paths = append(paths, filepath.Join(root, file), filepath.Join(root, filepath.Clean("/"+group), file))
			}
		}
	}
	return slices.Compact(paths)
}

// present returns the paths that exist. A pattern may end in *.
func present(patterns []string) []string {
	var paths []string
	listings := map[string][]os.DirEntry{}
	for _, pattern := range patterns {
		prefix, wild := strings.CutSuffix(pattern, "*")
		if !wild {
			if exists(pattern) {
				paths = append(paths, pattern)
			}
			continue
		}
		dir, start := filepath.Split(prefix)
		if _, ok := listings[dir]; !ok {
			listings[dir], _ = os.ReadDir(dir)
		}
		for _, entry := range listings[dir] {
			if strings.HasPrefix(entry.Name(), start) {
				paths = append(paths, dir+entry.Name())
			}
		}
	}
	return paths
}

// outermost drops each path that another covers.
func outermost(paths []string) []string {
	var kept []string
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !withinAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}
