package driver

import (
	"os"
	"strings"
	"unicode/utf16"
)

const (
	maxResponseDepth = 4
	// maxResponseBytes bounds all the response files of a command, which may name each other.
	maxResponseBytes = 64 << 20
)

// expandResponses replaces each @FILE by its words. One that cannot be read stays as it is.
func expandResponses(args []string) []string {
	var expanded []string
	room := int64(maxResponseBytes)
	var expand func(args []string, depth int)
	expand = func(args []string, depth int) {
		for _, arg := range args {
			if path, found := strings.CutPrefix(arg, "@"); found && depth < maxResponseDepth {
				if text, ok := readRegular(path, room); ok {
					room -= int64(len(text)) + 4096
					expand(splitResponse(text), depth+1)
					continue
				}
			}
			expanded = append(expanded, arg)
		}
	}
	expand(args, 0)
	return expanded
}

// readRegular leaves a pipe alone: what is read from it here would be lost to the compiler.
func readRegular(path string, limit int64) (text string, ok bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}

// splitResponse splits as gcc does: a backslash escapes any character, within quotes too.
func splitResponse(text string) (words []string) {
	text = withoutByteOrderMark(text)
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n\v\f", c) >= 0:
			if started {
				words = append(words, string(word))
			}
			word = word[:0]
			started = false
			continue
		default:
			word = append(word, c)
		}
		started = true
	}
	if started {
		words = append(words, string(word))
	}
	return words
}

// withoutByteOrderMark decodes what Windows tools write, since clang reads it.
func withoutByteOrderMark(text string) string {
	low := 0
	if strings.HasPrefix(text, "\xfe\xff") {
		low = 1
	} else if !strings.HasPrefix(text, "\xff\xfe") {
		return strings.TrimPrefix(text, "\ufeff")
	}
	var units []uint16
	for i := 2; i+1 < len(text); i += 2 {
		units = append(units, uint16(text[i+low])|uint16(text[i+1-low])<<8)
	}
	return string(utf16.Decode(units))
}
