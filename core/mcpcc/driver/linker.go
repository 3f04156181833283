package driver

import "strings"

const linkerMakesNoProgram = " -shared --shared -Bshareable -dylib -bundle -r -i -Ur -relocatable --relocatable" +
	" -version --version -help --help "

// addLinkerWords reads what -Wl and -Xlinker pass on. A flag and its value may come from two of
// those, and the linker has response files of its own.
func (s *Step) addLinkerWords(words []string) {
	words = expandResponses(words)
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch {
		case among(" -o --output ", word) && i+1 < len(words):
			i++
			s.Output = words[i]
		case strings.HasPrefix(word, "--output="):
			s.Output = strings.TrimPrefix(word, "--output=")
		case strings.HasPrefix(word, "-o") && !startsWithAny(word, "-object_path_lto -objc_ -order_file -oso_prefix"):
			s.Output = strings.TrimPrefix(word, "-o")
		case among(linkerMakesNoProgram, word):
			s.noProgram = true
		case !strings.HasPrefix(word, "-") && among(" .a .o ", extension(word)):
			s.Inputs = append(s.Inputs, word)
			s.linkable = true
		}
	}
}
