package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Commands is a set of the commands that take an option.
type Commands uint

// The commands, as far as their options differ.
const (
	ForServe Commands = 1 << iota
	ForCall
	// ForInspect covers doctor too.
	ForInspect
	ForBridge
	// ForBundle is a server that mcpcc made.
	ForBundle
	ForPlugins
	// ForOthers is every command that opens no program and no plugin.
	ForOthers

	// ForServers is every command that serves.
	ForServers = ForServe | ForBridge | ForBundle

	discovering = ForServe | ForCall | ForInspect
	calling     = discovering | ForBundle
	confining   = calling | ForBridge
	allCommands = confining | ForPlugins | ForOthers
)

// place is where an option stands in a config file.
type place int

const (
	inEntry place = iota
	atTop
	notInFile
)

// Option is one row of the table, bound to the field that it sets.
type Option struct {
	// Name is the flag without its dashes. The key in a file has _ for -.
	Name string
	// Argument stands for the value in Help. A switch has none.
	Argument string
	Help     string
	// Topic is the heading that it is listed under.
	Topic string

	value    value
	commands Commands
	place    place
	// byDefault is what WithDefaults sets, as a user would write it. The environment's defaultVariable comes first.
	byDefault, defaultVariable string
	// ifUnset tells the user what happens in a case that WithDefaults leaves to the option's reader.
	ifUnset string
	// neverEmpty refuses an empty list, which would allow everything.
	neverEmpty bool
	// forAllEntries marks a switch that may stand beside --config, and then turns on in every entry.
	forAllEntries bool
}

func (o *Option) key() string { return strings.ReplaceAll(o.Name, "-", "_") }

// Anchor returns a value of the option with any relative path in it taken to start at dir.
func (o *Option) Anchor(text, dir string) string {
	if o.value.anchor == nil {
		return text
	}
	return o.value.anchor(text, dir)
}

// Description is Help, followed by whether the option repeats and by its default.
func (o *Option) Description() string {
	var notes []string
	if o.value.repeatable {
		notes = append(notes, "repeatable")
	}
	if text := o.defaultText(); text != "" {
		notes = append(notes, "default: "+text)
	}
	if len(notes) == 0 {
		return o.Help
	}
	return o.Help + " (" + strings.Join(notes, "; ") + ")"
}

func (o *Option) defaultText() string {
	if o.defaultVariable != "" {
		return "$" + o.defaultVariable + ", else " + o.byDefault
	}
	return cmp.Or(o.byDefault, o.ifUnset)
}

func (o *Option) applyDefault() {
	if o.byDefault == "" || !o.value.isZero() {
		return
	}
	if err := o.value.set(cmp.Or(os.Getenv(o.defaultVariable), o.byDefault)); err != nil {
		panic(fmt.Sprintf("the default of --%s: %v", o.Name, err))
	}
}

// flagValue is an Option as pflag sees it.
type flagValue struct {
	option   *Option
	settings *Settings
}

func (f flagValue) String() string { return "" }

func (f flagValue) Type() string { return cmp.Or(f.option.Argument, "bool") }

func (f flagValue) Set(text string) error {
	f.settings.given = append(f.settings.given, f.option.Name)
	if err := f.option.value.set(text); err != nil {
		return err
	}
	if f.option.neverEmpty && f.option.value.isZero() {
		return errors.New("name something, or leave the option out")
	}
	return nil
}

// Register defines the flags that a command takes, in the table's order. Parsing them fills s.
func (s *Settings) Register(flags *pflag.FlagSet, command Commands) {
	for _, option := range s.table() {
		if option.commands&command == 0 {
			continue
		}
		flag := flags.VarPF(flagValue{option, s}, option.Name, "", option.Help)
		if option.Argument == "" {
			flag.NoOptDefVal = "true"
		}
	}
}

// OptionOf returns the row that a flag came from, or nil if Register did not define it.
func OptionOf(flag *pflag.Flag) *Option {
	value, _ := flag.Value.(flagValue)
	return value.option
}

func (s *Settings) wasGiven(option *Option) bool { return slices.Contains(s.given, option.Name) }

// keyed returns the options that have a key at a place in the file.
func (s *Settings) keyed(where place) []*Option {
	return slices.DeleteFunc(s.table(), func(option *Option) bool { return option.place != where })
}

// findKey returns the option that a key names, with _ or with -, or nil.
func findKey(options []*Option, key string) *Option {
	name := strings.ReplaceAll(key, "_", "-")
	for _, option := range options {
		if option.Name == name {
			return option
		}
	}
	return nil
}

func keysOf(options []*Option) []string {
	var keys []string
	for _, option := range options {
		keys = append(keys, option.key())
	}
	return keys
}
