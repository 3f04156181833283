package driver

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
)

// depthVariable grows by a character each time that mcpcc starts a compiler. It shows a loop
// through a script, which no comparison of files can.
const (
	depthVariable = "MCPCC_NESTING"
	maxDepth      = 4
)

const nameTheCompiler = "name the real one with --mcpcc-cc or MCPCC_CC"

// Compiler is the path of the real compiler, and any words that came with it, as in "ccache gcc".
// Links are not followed, since clang and ccache go by the name that they are called by.
type Compiler []string

// FindCompiler resolves a compiler's name. An empty one means clang, or else gcc.
func FindCompiler(name string) (Compiler, error) {
	candidates := []Compiler{{name}, strings.Fields(name)}
	missing := "the compiler " + name + " is not an executable file"
	if strings.TrimSpace(name) == "" {
		candidates = []Compiler{{"clang"}, {"gcc"}}
		missing = "neither clang nor gcc is in PATH"
	}
	for _, compiler := range candidates {
		path, info := lookPath(compiler[0])
		if info == nil {
			continue
		}
		if IsSelf(info) || len(os.Getenv(depthVariable)) >= maxDepth {
			return nil, errors.New("the compiler " + path + " leads back to mcpcc itself: " + nameTheCompiler)
		}
		compiler[0] = path
		return compiler, nil
	}
	return nil, errors.New(missing + ": " + nameTheCompiler)
}

// IsSelf reports whether a file is the running binary.
func IsSelf(file os.FileInfo) bool {
	path, _ := os.Executable()
	self, err := os.Stat(path)
	return err == nil && os.SameFile(self, file)
}

func lookPath(name string) (string, os.FileInfo) {
	paths := []string{name}
	if baseName(name) == name {
		paths = nil
		for dir := range strings.SplitSeq(os.Getenv("PATH"), string(os.PathListSeparator)) {
			paths = append(paths, joinUnlessAbsolute(cmp.Or(dir, "."), name))
		}
	}
	for _, path := range paths {
		if runtime.GOOS == "windows" && !strings.HasSuffix(path, ".exe") {
			path += ".exe"
		}
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
			return path, info
		}
	}
	return "", nil
}

// Argv is the whole command for some arguments.
func (c Compiler) Argv(args []string) []string { return slices.Concat([]string(c), args) }

// Environ is the environment that the compiler runs in.
func (Compiler) Environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, depthVariable+"=") })
	return append(env, depthVariable+"="+os.Getenv(depthVariable)+"+")
}

// compilesCAsCXX is true of g++ and clang++.
func (c Compiler) compilesCAsCXX() bool {
	return slices.ContainsFunc(c, func(word string) bool {
		return !strings.HasPrefix(word, "-") && strings.Contains(baseName(word), "++")
	})
}
