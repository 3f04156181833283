package config

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// value is the type of an option, bound to a field. The functions of this file each make one type.
type value struct {
	// set checks one value as the user wrote it, and stores it. Its error says what to write instead.
	set    func(text string) error
	isZero func() bool
	// repeatable values add up, and take a list in a file.
	repeatable bool
	// anchor, if set, makes the relative path in a value start at dir.
	anchor func(text, dir string) string
	// writtenIn, if set, is told the folder of the file that held the value just stored.
	writtenIn func(dir string)
	// takesMap lets a file give KEY=VALUE pairs as a map.
	takesMap bool
	// isCommandLine has a file's variables expanded word by word.
	isCommandLine bool
}

func single[T comparable](field *T, parse func(string) (T, error)) value {
	var zero T
	return value{
		isZero: func() bool { return *field == zero },
		set: func(text string) (err error) {
			*field, err = parse(text)
			return err
		},
	}
}

func repeated[T any](field *[]T, parse func(string) ([]T, error)) value {
	return value{
		repeatable: true,
		isZero:     func() bool { return len(*field) == 0 },
		set: func(text string) error {
			items, err := parse(text)
			*field = append(*field, items...)
			return err
		},
	}
}

func word(field *string) value {
	return single(field, func(text string) (string, error) { return text, nil })
}

func wordList(field *[]string) value {
	return repeated(field, func(text string) ([]string, error) { return []string{text}, nil })
}

func commaList(field *[]string) value {
	return repeated(field, func(text string) ([]string, error) {
		if text == "" {
			return nil, nil
		}
		return csv.NewReader(strings.NewReader(text)).Read()
	})
}

func commandLines(field *[]string) value {
	v := wordList(field)
	v.isCommandLine = true
	return v
}

func path(field *string) value {
	v := word(field)
	v.anchor = anchorPath
	return v
}

func pathList(field *[]string) value {
	v := wordList(field)
	v.anchor = anchorPath
	return v
}

func anchorPath(path, dir string) string {
	if path == "" || paths.StartsAtHome(path) {
		return path
	}
	return paths.From(dir, path)
}

func rules(field *[]sandbox.Rule) value {
	v := repeated(field, func(text string) ([]sandbox.Rule, error) {
		rule, err := sandbox.ParseRule(text)
		return []sandbox.Rule{rule}, err
	})
	v.anchor = func(text, dir string) string {
		rule, err := sandbox.ParseRule(text)
		// A relative denial starts at the calls' directory, which is not known yet.
		if err != nil || rule.Path == "" || rule.Kind == sandbox.Deny {
			return text
		}
		rule.Path = anchorPath(rule.Path, dir)
		return rule.String()
	}
	v.writtenIn = func(dir string) {
		if last := &(*field)[len(*field)-1]; last.Kind == sandbox.Deny {
			last.From = dir
		}
	}
	return v
}

func parseSecret(text string) ([]sandbox.Credential, error) {
	credential, err := sandbox.ParseCredential(text)
	return []sandbox.Credential{credential}, err
}

func variables(pairs, passedOn *[]string) value {
	v := repeated(pairs, func(text string) ([]string, error) {
		key, _, hasValue := strings.Cut(text, "=")
		if key == "" {
			return nil, errors.New("write KEY=VALUE, or KEY to pass on the server's own")
		}
		if hasValue {
			return []string{text}, nil
		}
		*passedOn = append(*passedOn, key)
		if own, isSet := os.LookupEnv(key); isSet {
			return []string{key + "=" + own}, nil
		}
		return nil, nil
	})
	v.takesMap = true
	return v
}

func toggle(field *bool) value {
	return single(field, func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, errors.New("use true or false")
		}
		return on, nil
	})
}

func duration(field *time.Duration) value {
	return single(field, func(text string) (time.Duration, error) {
		if _, err := strconv.ParseUint(text, 10, 64); err == nil {
			text += "ms"
		}
		length, err := time.ParseDuration(text)
		if err != nil || length <= 0 {
			return 0, errors.New("use a positive number of milliseconds, or a time such as 90s or 5m")
		}
		return length, nil
	})
}

func size(field *uint64) value {
	return single(field, func(text string) (uint64, error) {
		bytes, err := humanize.ParseBytes(text)
		if err != nil || bytes == 0 || bytes > math.MaxInt64 {
			return 0, errors.New("use a positive number of bytes, or a size such as 64KB or 2GiB")
		}
		return bytes, nil
	})
}

func count(field *int) value {
	return single(field, func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < 1 {
			return 0, errors.New("use a positive whole number")
		}
		return number, nil
	})
}

func parseStderr(text string) (call.StderrMode, error) {
	mode := call.StderrMode(text)
	if mode != call.IncludeStderr && mode != call.DropStderr && mode != call.FailOnStderr {
		return "", errors.New("use include, drop or error")
	}
	return mode, nil
}

func parsePattern(text string) ([]*regexp.Regexp, error) {
	pattern, err := regexp.Compile(text)
	return []*regexp.Regexp{pattern}, err
}

func parseRun(text string) (RunMode, error) {
	mode := RunMode(text)
	if mode != RunOn && mode != RunOff && mode != RunOnly {
		return "", errors.New("use on, off or only")
	}
	return mode, nil
}

func parseExitCodes(text string) ([]int, error) {
	var codes []int
	for item := range strings.SplitSeq(text, ",") {
		code, err := strconv.Atoi(item)
		if err != nil {
			return nil, errors.New("use whole numbers, as in 1,2")
		}
		codes = append(codes, code)
	}
	return codes, nil
}

func parseLogLevel(text string) (hclog.Level, error) {
	level := hclog.LevelFromString(text)
	if level == hclog.NoLevel {
		return level, errors.New("use debug, info, warn, error or off")
	}
	return level, nil
}
