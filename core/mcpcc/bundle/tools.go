package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

// Open returns the tools of the bundle at an absolute path. What options leave unset comes from the bundle.
func Open(path string, options config.Options, host toolset.Host) ([]tool.Tool, error) {
	b, err := Read(path)
	if err != nil {
		return nil, err
	}
	options.Command = b.program(path)
	options.Trusted = append(options.Trusted, path)
	if b.Binary.DefaultCwd != nil && options.Dir == "" {
		options.Dir = paths.From(filepath.Dir(path), *b.Binary.DefaultCwd)
		if _, err := os.Stat(options.Dir); err != nil {
			return nil, fmt.Errorf("%s: binary.defaultCwd: %w", path, err)
		}
	}
	program, err := toolset.Open(options, host)
	if err != nil {
		return nil, err
	}
	var model spec.Command
	var definitions []toolset.Definition
	for _, t := range b.Tools {
		table, _ := t.table() // Read has checked it
		for _, option := range t.options() {
			flag, _ := option.flag(spec.Text)
			flag.Names = strings.Fields(option.Long + " " + option.Short)
			model.Options = append(model.Options, flag)
		}
		limits := t.Extension.Exec
		timeoutMs := min(cmp.Or(valueOr(limits.TimeoutMs, 0), DefaultTimeoutMs), 1<<40)
		definitions = append(definitions, toolset.Definition{
			Name:        listedName(t.Name),
			Title:       t.Title,
			Description: t.Description,
			InputSchema: t.InputSchema,
			Table:       table,
			Shape:       call.AlwaysReported,
			Timeout:     time.Duration(timeoutMs) * time.Millisecond,
			MaxStdout:   valueOr(limits.MaxStdoutBytes, DefaultMaxBytes),
			MaxStderr:   valueOr(limits.MaxStderrBytes, DefaultMaxBytes),
		})
	}
	return b.withAliases(program.DefinedTools(b.baseName(), &model, definitions)), nil
}

func valueOr(value *uint64, otherwise uint64) uint64 {
	if value == nil {
		return otherwise
	}
	return *value
}

func (t Tool) options() []Option {
	if t.Extension.ArgvMapping == nil {
		return nil
	}
	return t.Extension.ArgvMapping.Options
}

func (t Tool) table() (*argv.Table, error) {
	var schema struct {
		Type       string
		Required   []string
		Properties map[string]struct{ Type json.RawMessage }
	}
	if err := json.Unmarshal(t.InputSchema, &schema); err != nil || schema.Type != "object" || t.Name == "" {
		return nil, errors.New("it needs a name, and an inputSchema of type object")
	}
	if strings.HasSuffix(t.Name, RawSuffix) {
		return argv.Listed(argv.Layout{Args: ArgvKey, Stdin: argv.StdinKey, Required: []string{ArgvKey}}), nil
	}
	mapping := t.Extension.ArgvMapping
	if mapping == nil {
		return nil, errors.New("x-mcpcc.argvMapping is missing")
	}
	argsKey := cmp.Or(mapping.PositionalProperty, mapping.ArgsParam, argv.ArgsKey)
	layout := argv.Layout{Args: argsKey, Required: schema.Required}
	if _, listed := schema.Properties[argv.StdinKey]; listed {
		layout.Stdin = argv.StdinKey
	}
	mapped := map[string]bool{}
	for i, option := range mapping.Options {
		key := cmp.Or(option.Property, option.Param)
		flag, err := option.flag(spec.Type(strings.Trim(string(schema.Properties[key].Type), `"`)))
		if mapped[key] {
			err = fmt.Errorf("the property %.80q is mapped twice", key)
		}
		mapped[key] = true
		if err != nil {
			return nil, fmt.Errorf("option %d: %w", i+1, err)
		}
		layout.Fields = append(layout.Fields, argv.Field{Key: key, Option: flag})
	}
	return argv.Listed(layout), nil
}

func (o Option) flag(valueType spec.Type) (spec.Option, error) {
	name := cmp.Or(o.Long, o.Short)
	flag := spec.Option{Names: []string{name}, Value: spec.Arity(o.Arg), Repeat: o.Repeatable}
	if flag.Value == "" {
		flag.Value = spec.OptionalValue
		if o.TakesValue != nil && !*o.TakesValue {
			flag.Value = spec.NoValue
		}
	}
	switch {
	case name == "" || cmp.Or(o.Property, o.Param) == "":
		return flag, errors.New("it needs a property, and long or short")
	case flag.Value != spec.NoValue && flag.Value != spec.RequiredValue && flag.Value != spec.OptionalValue:
		return flag, fmt.Errorf("arg is %.40q, not none, required or optional", o.Arg)
	case o.ValueStyle == "attached" && o.Long != "":
		flag.Join = spec.JoinEquals
	case o.ValueStyle == "attached":
		flag.Join = spec.JoinAttached
	case o.ValueStyle == "separate" && flag.Value == spec.OptionalValue:
		flag.Join = spec.JoinSeparate
	case o.ValueStyle != "separate" && o.ValueStyle != "":
		return flag, fmt.Errorf("valueStyle is %.40q, not separate or attached", o.ValueStyle)
	}
	flag.Type = valueType
	return flag, nil
}
