// Package profile holds what is known of particular programs, as data: which settings and stores they
// read, where their caches go, and what their exit codes and subcommands mean. docs/profiles.md has the format.
//
// A Catalog holds the built-in profiles and the user's. Choose picks some for a program, and that
// Selection tells its sandbox what to add.
package profile

import (
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Profile is one file. Its paths and values are as they were written, with variables in them.
type Profile struct {
	Name string
	// File is the path of a user's profile, and "" for a built-in one.
	File string
	Text []byte

	Description string
	// Programs pick this profile by their names, and can be run wherever it applies. Starts can only be run.
	Programs, Starts []string
	Includes         []string
	Rules            []sandbox.Rule
	// Pass names variables of the server's that calls get.
	Pass []string
	// Env, WhenScreened and WhenFetching hold KEY=VALUE pairs.
	Env []string
	// Reads are granted as they are.
	Reads []string

	// Settings are granted if they hold no credential. Otherwise WhenScreened leads to copies without it.
	Settings     []string
	Syntax       string
	SecretKeys   []string
	PathKeys     []string
	WhenScreened []string

	// Stores hold dependencies. WhenFetching leads to the cache in their place.
	Stores       []string
	WhenFetching []string
	// Links holds NAME=TARGET pairs, which are made in the cache.
	Links []string

	// Caveat says how the program's results differ in the sandbox.
	Caveat string

	OKExit []int
	// Everyday and ReadOnly list subcommands, and Help the arguments that print fuller help.
	// An item of Everyday may end in flags, and with flags alone it is about the program itself.
	Everyday, ReadOnly, Help []string
	// WhenReadOnly is set for the subcommands of ReadOnly.
	WhenReadOnly []string
	// ScopeFlags only choose where a subcommand acts.
	ScopeFlags []string
}

// The syntaxes of settings files.
const (
	linesSyntax     = "lines"
	xmlSyntax       = "xml"
	gitconfigSyntax = "gitconfig"
)
