package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Help runs the program for one command's whole help, or for what that says of one flag.
// fullHelp is the command's pointer to fuller help, if it has one.
func (p Program) Help(ctx context.Context, path, fullHelp []string, flag string) (string, error) {
	attempts, given := p.attempts(path)
	if len(fullHelp) > 0 && !given && !p.TopHelpOnly {
		attempts = slices.Insert(attempts, 0, p.asking(slices.Concat(path, fullHelp)...))
	}
	var pages []string
	var previous string
	failure := errors.New("this command's help cannot be asked for here")
	for len(attempts) > 0 {
		attempt := attempts[0]
		attempts = attempts[1:]
		got, err := attempt.runAfter(ctx, probeTime, previous)
		if err != nil {
			return "", fmt.Errorf("%s: %w", attempt, err)
		}
		previous = got.text
		text := got.text
		switch {
		case !given && !got.looksLikeHelp():
			if len(pages) == 0 && !errors.Is(failure, errNoSuchFlag) {
				failure = fmt.Errorf("%s gave no help: %.300s", attempt, strings.TrimSpace(text))
			}
			continue
		case flag != "":
			text = entriesFor(flag, text)
			if text == "" {
				failure = fmt.Errorf("%w %.80s", errNoSuchFlag, flag)
				continue
			}
		}
		pages = append(pages, text)
		if !given {
			attempts = got.referrals(attempts)
		}
	}
	if len(pages) == 0 {
		return "", failure
	}
	return strings.Join(pages, "\n"), nil
}

var errNoSuchFlag = errors.New("the help does not mention")

// looksLikeHelp tells a page from a short error, such as one about a missing manual.
func (p page) looksLikeHelp() bool {
	const maxErrorLines = 12
	hasUsage := strings.Contains(strings.ToLower(p.text), "usage")
	listsFlags := strings.Contains(p.text, "  -")
	return hasUsage || listsFlags || strings.Count(p.text, "\n") > maxErrorLines
}

// referrals keeps the attempts that a stub of a page sends its reader to: "Run 'go help build'".
func (p page) referrals(attempts []HelpCommand) []HelpCommand {
	const stubLines = 5
	return slices.DeleteFunc(attempts, func(attempt HelpCommand) bool {
		return strings.Count(p.text, "\n") > stubLines || !strings.Contains(p.text, attempt.String())
	})
}

// skipTo drops the attempts before one that a page has as a line of its own, as in "To see help, run:".
func (p page) skipTo(attempts []HelpCommand) []HelpCommand {
	first := slices.IndexFunc(attempts, func(attempt HelpCommand) bool {
		return strings.Contains(p.text, "  "+attempt.String()+"\n")
	})
	return attempts[max(first, 0):]
}

// entriesFor returns the entries that define a flag, with or without its dashes; failing that,
// the lines that mention it.
func entriesFor(flag, text string) string {
	name := strings.TrimLeft(flag, "-")
	mentions := func(line string) bool {
		words := strings.FieldsFunc(strings.ReplaceAll(line, "[no-]", ""), func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune(",=[]<>|:/()'`", r)
		})
		return slices.Contains(words, "--"+name) || slices.Contains(words, "-"+name)
	}
	var entries, others strings.Builder
	entryIndent := -1
	for line := range strings.Lines(text) {
		body := strings.TrimLeft(line, " \t")
		indent := len(strings.ReplaceAll(line[:len(line)-len(body)], "\t", "        "))
		// Long-only flags stand a little deeper than those with a letter.
		startsWithFlag := strings.HasPrefix(body, "-")
		endsEntry := indent <= entryIndent || startsWithFlag && indent <= entryIndent+4
		if endsEntry && strings.TrimSpace(body) != "" {
			entryIndent = -1
		}
		spellings, _, _ := strings.Cut(strings.Replace(body, "  -", " -", 1), "  ")
		if entryIndent < 0 && indent <= 8 && startsWithFlag && mentions(spellings) {
			entryIndent = indent
		}
		if entryIndent >= 0 {
			entries.WriteString(line)
		} else if mentions(line) {
			others.WriteString(line)
		}
	}
	return cmp.Or(entries.String(), others.String())
}
