// Package mcpcc gives a program that is being linked its bundle, its server and its manifest.
//
// The compiler runs with the arguments that it was given, and the program is never changed. The three
// files are put in place only once all are ready, each by a rename.
package mcpcc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/describe"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/extract"
)

// link is one run of the compiler that makes a program.
type link struct {
	driver.Command
	version, output string
	cacheDir        string
	paths           artifacts
	llm             describe.Client
	extractor       *extract.Extractor
	notes           []string
}

// Link runs the compiler, writes the artifacts, and returns the exit code. It never changes the program.
func Link(command driver.Command, version string) int {
	l := &link{Command: command, version: version, output: outputOf(command.Step), notes: []string{}}
	var err error
	l.cacheDir = cacheDir(command.CacheDir)
	l.LLMMode = cmp.Or(l.LLMMode, defaultMode())
	l.llm, err = newClient(command.Options, l.cacheDir)
	if err == nil {
		l.paths, err = planArtifacts(command.Options, l.output)
	}
	driver.ExitIf(err, driver.ExitUsage)
	signals := driver.Interruptions()
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)

	// The plugins load while the compiler runs.
	own, _, pluginsErr := new(config.Options).FindPlugins()
	l.extractor = extract.Start(ctx, own, l.cacheDir, extract.Report{Warn: l.warn, Note: l.note})
	defer l.extractor.Close()

	l.tell("running " + strings.Join(command.Compiler.Argv(command.Args), " "))
	code, err := command.Compiler.Run(command.Args, signals)
	if err != nil {
		driver.Say(err.Error())
		return driver.ExitUsage
	} else if code != 0 {
		return code
	}
	if !driver.IsFile(l.output) {
		l.tell("the compiler made no file " + l.output + ", so there are no artifacts")
		return 0
	}
	if pluginsErr != nil {
		l.warn(pluginsErr.Error())
	}
	go func() { stop(interruption{<-signals}) }()
	if err := l.writeArtifacts(ctx); err != nil {
		if interrupted, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
			return driver.ExitCodeOf(interrupted.Signal)
		}
		driver.Say(l.llm.Redact(fmt.Sprintf("%s is built, but its MCP artifacts are not: %v", l.output, err)))
		if driver.IsFile(l.paths.Bundle) {
			driver.Say(l.paths.Bundle + " may be from an earlier link, and not match the program")
		}
		return driver.ExitArtifacts
	}
	return 0
}

type interruption struct{ os.Signal }

func (i interruption) Error() string { return i.String() }

func cacheDir(given string) string {
	xdg := driver.Getenv("XDG_CACHE_HOME", "")
	home := driver.Getenv("HOME", "")
	switch {
	case given != "":
	case xdg != "":
		given = filepath.Join(xdg, "mcpcc")
	case home != "":
		given = filepath.Join(home, ".cache", "mcpcc")
	default:
		given = ".mcpcc-cache"
	}
	return located(given)
}

// analyze learns the program's tools from its tables, its help and its annotations.
func (l *link) analyze() (*program, analysis) {
	var section []byte
	binary, err := extract.Open(l.output)
	if err == nil {
		defer binary.Close()
		section, err = binary.Section(annotationSection, maxAnnotations)
	}
	if errors.Is(err, extract.ErrNotELF) {
		l.note(err.Error())
	} else if err != nil {
		l.warn("the program's tools may be incomplete: " + err.Error())
	}
	name := toolName(l.output)
	found := l.extractor.Read(name, binary, &extract.Build{Compiler: l.Compiler, Step: l.Step})
	p := newProgram(name, found)
	result := analysis{Extractors: []string{}}
	records, invalid := parseAnnotations(section)
	for _, err := range invalid {
		l.warn(err.Error())
	}
	if p.annotate(records, l.note) {
		result.Extractors = append(result.Extractors, "annotation")
	}
	if len(found.Command.Options) > 0 {
		source := cmp.Or(found.Format, filepath.Base(found.Plugin))
		if found.OnlyHelp {
			source = "help"
		}
		result.Extractors = append(result.Extractors, source)
		l.tell(fmt.Sprintf("%s read %d options (%s) with confidence %.2f",
			found.Plugin, len(found.Command.Options), found.Format, found.Confidence))
	}
	if p.structured != nil {
		result.StructuredToolGenerated = true
		result.ParamCount = len(p.structured.params())
	}
	result.Notes = l.notes
	return p, result
}

// writeArtifacts puts none in place until all three are ready.
func (l *link) writeArtifacts(ctx context.Context) (err error) {
	m := manifest{
		Artifacts: l.paths, Compiler: compilerRecord{CC: l.Compiler[0], Argv: l.Compiler.Argv(l.Args)}, Host: thisHost(),
		MCPSpecVersion: mcpSpecVersion, MCPCCVersion: l.version, Timestamp: time.Now().UTC().Format(time.RFC3339),
	}
	m.Binary.Path = l.output
	image, err := l.paths.openImage()
	if err != nil {
		return err
	}
	defer image.self.Close()
	// The last link's server is compared while the plugins still load.
	hasServer := make(chan bool, 1)
	go func() { hasServer <- image.isAt(l.paths.Server) }()
	var p *program
	p, m.Analysis = l.analyze()
	m.LLM, err = l.generateDescriptions(ctx, p)
	if err != nil {
		return err
	}
	// No folder is made before the link, where it could change what the compiler does.
	for _, path := range []string{l.paths.Server, l.paths.Bundle, l.paths.Manifest} {
		if err := os.MkdirAll(filepath.Dir(located(path)), 0o777); err != nil {
			return err
		}
	}
	servers := lockServers(l.cacheDir, l.paths.Server)
	defer servers.unlock()
	var server staged
	if !<-hasServer {
		server, err = l.paths.stageServer(image, servers.others())
	}
	bundleJSON := encode(p.bundle(l.paths.binaryPath(l.output), l.version))
	bundleFile, bundleErr := stage(l.paths.Bundle, 0o666, bytes.NewReader(bundleJSON))
	// The compiler's arguments may hold the key.
	manifestFile, manifestErr := stage(l.paths.Manifest, 0o666, strings.NewReader(l.llm.Redact(string(encode(m)))))
	err = cmp.Or(err, bundleErr, manifestErr, ctx.Err())
	for _, file := range []staged{bundleFile, server, manifestFile} {
		if err == nil {
			err = file.commit()
		}
		file.discard()
	}
	if err == nil {
		servers.record()
		l.tell(fmt.Sprintf("wrote %s, %s and %s", l.paths.Bundle, l.paths.Server, l.paths.Manifest))
	}
	return err
}

// tell prints a message with --mcpcc-verbose.
func (l *link) tell(message string) {
	if l.Verbose {
		driver.Say(l.llm.Redact(message))
	}
}

// note records a message in the manifest, and prints it with --mcpcc-verbose.
func (l *link) note(message string) {
	l.notes = append(l.notes, message)
	l.tell(message)
}

// warn records a message in the manifest, and always prints it.
func (l *link) warn(message string) {
	l.notes = append(l.notes, message)
	driver.Say(l.llm.Redact("warning: " + message))
}
