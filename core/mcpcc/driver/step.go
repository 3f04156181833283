package driver

import (
	"os"
	"slices"
	"strings"
)

// Step is what one run of the compiler does.
type Step struct {
	// Output is the last -o, if there is one. The linker's own comes last.
	Output  string
	Sources []Source
	// Inputs holds the other files: objects, archives and the like.
	Inputs []string
	// Libraries and LibraryDirs hold the values of -l and -L.
	Libraries, LibraryDirs []string
	// Flags holds the arguments that decide what the preprocessor makes of a source.
	Flags []string

	linkerWords []string

	compileOnly, noProgram, probe, linkable bool
}

// Source is a C or C++ file, with its language as -x names it.
type Source struct{ Path, Language string }

// Links reports whether the step makes a program that is worth serving.
func (s *Step) Links() bool { return s.linkable && !s.compileOnly && s.keepsOutput() }

func (s *Step) keepsOutput() bool {
	return !s.noProgram && !s.probe && s.Output != os.DevNull && s.Output != "-"
}

// Lists of flags, with a space on either side of each: a constant costs nothing at start-up.
const (
	takeValue = " -o --output -x -I -D -U -L -l -B -A -F -T -e -u -z -include -imacros -isystem -iquote -idirafter" +
		" -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -include-pch --sysroot -MF -MT -MQ -MJ" +
		" -Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm -target -arch --param -aux-info -dumpbase" +
		" -dumpbase-ext -dumpdir -specs -wrapper -framework -rpath --for-linker --serialize-diagnostics "
	makeNoProgram = " -E -S -M -MM -r -shared --shared -dynamiclib -bundle -fsyntax-only --preprocess --assemble" +
		" --analyze --precompile -emit-ast -### --version --help -help --target-help" +
		" -dumpversion -dumpfullversion -dumpmachine -dumpspecs "
	// These are prefixes. Flags that write files, such as -MD and -save-temps, must not match.
	queries       = "-print- --print- --help="
	preprocessing = "-D -U -I -i -std --std -ansi -O -m -pthread -nostdinc -undef --sysroot -target --target -arch" +
		" -Wp,-D -Wp,-U -fno- -fpi -fPI -fopenmp -fsanitize= -fms-" +
		" -fsigned-char -funsigned-char -fexceptions -fblocks -ffreestanding"
	probeNames = "conftest. cmTC_ CMakeCCompilerId. CMakeCXXCompilerId."
)

func among(list, flag string) bool {
	return !strings.Contains(flag, " ") && strings.Contains(list, " "+flag+" ")
}

func startsWithAny(text, prefixes string) bool {
	for prefix := range strings.SplitSeq(prefixes, " ") {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// Analyze works out what the compiler will do with some arguments.
func (c Compiler) Analyze(args []string) *Step {
	s := &Step{}
	args = expandResponses(args)
	language := "none"
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			s.addInput(arg, language, c.compilesCAsCXX())
			continue
		}
		flag, value, words := readFlag(args[i:])
		i += len(words) - 1
		if flag == "-x" {
			language = value
		}
		s.addFlag(flag, value, words)
	}
	if !s.compileOnly {
		s.addLinkerWords(s.linkerWords)
	}
	s.probe = s.probe || isProbe(s.Output)
	return s
}

// readFlag splits the flag that args start with from its value, and returns the one or two words that they take.
func readFlag(args []string) (flag, value string, words []string) {
	arg := args[0]
	if among(takeValue, arg) && len(args) > 1 {
		return arg, args[1], args[:2]
	}
	words = args[:1]
	if name, value, found := strings.Cut(arg, "="); found && among(" --output --for-linker ", name) {
		return name, value, words
	}
	if among(" -o -x -l -L ", arg[:2]) {
		return arg[:2], arg[2:], words
	}
	if list, found := strings.CutPrefix(arg, "-Wl,"); found {
		return "-Wl", list, words
	}
	return arg, "", words
}

func (s *Step) addFlag(flag, value string, words []string) {
	switch {
	case flag == "-o" || flag == "--output":
		s.Output = value
	case flag == "-c" || flag == "--compile":
		s.compileOnly = true
	case flag == "-l":
		s.Libraries = append(s.Libraries, value)
		s.linkable = true
	case flag == "-L":
		s.LibraryDirs = append(s.LibraryDirs, value)
	case flag == "-Wl":
		s.linkerWords = append(s.linkerWords, strings.Split(value, ",")...)
	case flag == "-Xlinker" || flag == "--for-linker":
		s.linkerWords = append(s.linkerWords, value)
	case among(makeNoProgram, flag) || startsWithAny(flag, queries):
		s.noProgram = true
	case startsWithAny(flag, preprocessing):
		s.Flags = append(s.Flags, words...)
	}
}

func (s *Step) addInput(path, language string, cAsCXX bool) {
	if language == "none" {
		language = LanguageOf(path)
		if language == "c" && cAsCXX {
			language = "c++"
		}
	}
	s.probe = s.probe || isProbe(path)
	switch {
	case strings.HasSuffix(language, "-header"): // it is precompiled, not linked
		return
	case language == "c" || language == "c++":
		s.Sources = append(s.Sources, Source{path, language})
	default:
		s.Inputs = append(s.Inputs, path)
	}
	s.linkable = true
}

// LanguageOf goes by a file's extension. It is empty for what is neither C nor C++.
func LanguageOf(path string) string {
	switch end := extension(path); {
	case end == ".c":
		return "c"
	case among(" .cc .cpp .cxx .c++ .C ", end):
		return "c++"
	case among(" .h .hh .hpp .hxx .H ", end):
		return "c-header"
	}
	return ""
}

// isProbe recognises the files with which configure, CMake and Meson try out a compiler.
func isProbe(path string) bool {
	folders := []string{"/CMakeTmp/", "/CMakeScratch/", "/meson-private/"}
	inProbeFolder := slices.ContainsFunc(folders, func(dir string) bool { return strings.Contains(path, dir) })
	return inProbeFolder || startsWithAny(baseName(path)+".", probeNames)
}
