// Package driver reads mcpcc's command line and runs the real compiler.
//
// Compile steps run from an init function, before the server's libraries have initialised, so
// this package imports only the lowest packages of the standard library: not fmt, os/exec or path/filepath.
package driver

import (
	"errors"
	"os"
	"slices"
	"strings"
)

const ownPrefix = "--mcpcc-"

// LLMMode says what happens when descriptions cannot be generated. It is empty where the user has not said.
type LLMMode string

// The modes.
const (
	LLMRequired   LLMMode = "required"
	LLMBestEffort LLMMode = "best-effort"
	LLMOff        LLMMode = "off"
)

// Options holds mcpcc's own flags, with the environment filled in, and the compiler's arguments.
type Options struct {
	CC, ArtifactsDir, CacheDir        string
	BundleOut, ServerOut, ManifestOut string
	LLMMode                           LLMMode
	LLMModel                          string
	Verbose                           bool

	Help, Version, PrintCC, PrintHeader bool

	Args []string
}

// Prints reports whether mcpcc is asked about itself, and so runs no compiler.
func (o *Options) Prints() bool { return o.Help || o.Version || o.PrintCC || o.PrintHeader }

// ParseOptions reads a command line in either of its forms.
func ParseOptions(args []string) (*Options, error) {
	o := &Options{
		CC:           Getenv("MCPCC_CC", Getenv("CC", "")),
		ArtifactsDir: Getenv("MCPCC_ARTIFACTS_DIR", ""),
		CacheDir:     Getenv("MCPCC_CACHE_DIR", ""),
		LLMMode:      LLMMode(Getenv("MCPCC_LLM_MODE", "")),
		LLMModel:     Getenv("MCPCC_LLM_MODEL", "openai/gpt-4o-mini"),
	}
	dash := slices.Index(args, "--")
	if dash >= 0 {
		o.Args = args[dash+1:]
		args = args[:dash]
	}
	for len(args) > 0 {
		arg := args[0]
		var err error
		args = args[1:]
		switch {
		case strings.HasPrefix(arg, ownPrefix):
			args, err = o.set(arg, args)
		case dash >= 0:
			err = errors.New(arg + " stands before --, where only --mcpcc- flags go: move it after --")
		default:
			o.Args = append(o.Args, arg)
		}
		if err != nil {
			return nil, err
		}
	}
	if !slices.Contains([]LLMMode{"", LLMRequired, LLMBestEffort, LLMOff}, o.LLMMode) && !o.Prints() {
		return nil, errors.New("the LLM mode is " + string(o.LLMMode) + ": use required, best-effort or off")
	}
	return o, nil
}

// set applies one flag, and returns the arguments that follow it and its value.
func (o *Options) set(arg string, rest []string) ([]string, error) {
	flag, value, attached := strings.Cut(arg, "=")
	name := strings.TrimPrefix(flag, ownPrefix)
	switches := map[string]*bool{
		"verbose":      &o.Verbose,
		"help":         &o.Help,
		"version":      &o.Version,
		"print-cc":     &o.PrintCC,
		"print-header": &o.PrintHeader,
	}
	values := map[string]*string{
		"cc":            &o.CC,
		"artifacts-dir": &o.ArtifactsDir,
		"cache-dir":     &o.CacheDir,
		"llm-mode":      (*string)(&o.LLMMode),
		"llm-model":     &o.LLMModel,
		"mcp-json-out":  &o.BundleOut,
		"server-out":    &o.ServerOut,
		"manifest-out":  &o.ManifestOut,
	}
	switch {
	case switches[name] != nil && attached:
		return nil, errors.New(flag + " takes no value")
	case switches[name] != nil:
		*switches[name] = true
		return rest, nil
	case values[name] == nil:
		return nil, errors.New("unknown flag " + flag + ": see --mcpcc-help")
	case !attached && len(rest) > 0 && !strings.HasPrefix(rest[0], ownPrefix):
		value = rest[0]
		rest = rest[1:]
	}
	*values[name] = value
	if value == "" {
		return nil, errors.New(flag + " needs a value")
	}
	return rest, nil
}

// Getenv returns a variable, or otherwise if it is unset or blank.
func Getenv(key, otherwise string) string {
	if value := strings.TrimSpace(os.Getenv(key)); value != "" {
		return value
	}
	return otherwise
}
