package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/cli2mcp/cli2mcp/testscripts/imitate"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

//go:embed testdata/interrupted.c
var interruptedSource string

// restrictedArgument makes this program run the rest of its arguments without namespaces.
const restrictedArgument = "--without-namespaces"

func init() {
	if len(os.Args) > 2 && os.Args[1] == restrictedArgument {
		runtime.LockOSThread()
		check(imitate.NoNamespaces())
		check(syscall.Exec(os.Args[2], os.Args[2:], os.Environ()))
	}
}

// workload is a shell command that is timed in the folder "work", which reset prepares each time.
type workload struct {
	name, script string
	rounds       int
	reset        func()
}

func (b bench) gateMeasures() []measure {
	work := b.path("work")
	check(os.Mkdir(work, 0o755))
	gated := slices.Concat(b.ours, contender{"--timeout", "10m", "--cwd", work})
	restricted := slices.Concat(contender{must(os.Executable()), restrictedArgument}, gated)
	raw := slices.Concat(gated, contender{"--sandbox", "raw:" + work})
	unpack := b.unpacking()
	build := b.building()
	return []measure{
		b.gatedRoundTrip(gated),
		b.beside(unpack, "", gated),
		b.beside(unpack, ", no namespaces", restricted),
		b.beside(unpack, ", raw:", raw),
		b.beside(unpack, ", --undo", slices.Concat(gated, contender{"--undo"})),
		b.beside(b.changingModes(), ", no namespaces", restricted),
		b.beside(build, "", gated),
		b.besideBubblewrap(build, gated),
		b.besideBubblewrap(unpack, gated),
		b.beside(b.searching(), "", gated),
		b.besideBubblewrap(b.searching(), gated),
		b.beside(build, ", no namespaces", restricted),
		b.beside(b.besideSecret(build), "", gated),
		{name: "gate: timer signals that give EINTR", unit: "%", rounds: 5, ours: b.interruptions(gated)},
	}
}

func (b bench) gatedRoundTrip(gated contender) measure {
	m := measure{name: "gate: call round trip, true", unit: "ms", rounds: 10, refName: "bare spawn"}
	m.ref = b.spawns(100, trueProgram)
	b.ours = gated
	return b.both(m, roundTrips(100, "{}", trueProgram))
}

// besideBubblewrap gives bwrap the whole disk to read, and the folder to write with no gate.
func (b bench) besideBubblewrap(w workload, c contender) measure {
	m := b.beside(w, ", beside bwrap", c)
	m.ref = nil
	if _, err := exec.LookPath("bwrap"); err == nil {
		const bwrap = `bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc --tmpfs /dev/shm --setenv TMPDIR /dev/shm ` +
			`--bind "$PWD" "$PWD" `
		m.refName = "bwrap"
		m.ref = func() []float64 {
			w.reset()
			return timed(1, func() { b.inWork(bwrap + w.script) })
		}
	}
	return m
}

// beside times a workload in a call, and with no sandbox.
func (b bench) beside(w workload, variant string, c contender) measure {
	confined := func() []float64 {
		w.reset()
		client, tool := c.start("--no-discovery", "sh")
		defer stop(client)
		return timed(1, func() { succeed(client, tool, fmt.Sprintf(`{"args":["-c",%q]}`, w.script)) })
	}
	unconfined := func() []float64 {
		w.reset()
		return timed(1, func() { b.inWork(w.script) })
	}
	return measure{
		name: "gate: " + w.name + variant, unit: "ms", rounds: w.rounds,
		ours: confined, ref: unconfined, refName: "unconfined",
	}
}

func (b bench) inWork(script string) {
	shell := exec.Command("sh", "-c", script)
	shell.Dir = b.path("work")
	shell.Stderr = os.Stderr
	check(shell.Run())
}

const emptyWork = "find . -mindepth 1 -delete; "

func (b bench) unpacking() workload {
	pack := sync.OnceFunc(func() { b.inWork(`tar -C "$(go env GOROOT)" -chf ../data/go.tar src`) })
	return workload{name: "unpack Go's source", script: "tar -xf ../data/go.tar", rounds: 3, reset: func() {
		pack()
		b.inWork(emptyWork + "sync")
	}}
}

func (b bench) changingModes() workload {
	unpack := b.unpacking()
	return workload{name: "chmod -R of Go's source", script: "chmod -R o-r src", rounds: 3, reset: func() {
		unpack.reset()
		b.inWork(unpack.script)
	}}
}

func (b bench) searching() workload {
	unpack := b.unpacking()
	return workload{name: "search Go's source", script: "rg -c 'no such words' src || true", rounds: 9, reset: func() {
		if _, err := os.Stat(b.path("work/src")); err != nil {
			unpack.reset()
			b.inWork(unpack.script)
		}
	}}
}

// building compiles and links many small files, each of which reads the usual headers.
func (b bench) building() workload {
	const files = 40
	var source strings.Builder
	for header := range strings.FieldsSeq("stdio stdlib string unistd math signal pthread") {
		fmt.Fprintf(&source, "#include <%s.h>\n", header)
	}
	for i := range 20 {
		fmt.Fprintf(&source, "int NAME_%d(char *s) { int n = 0; for (; *s; s++) n = n * %[1]d + printf(\"%%c\", *s); "+
			"return n; }\n", i)
	}
	script := "make -s -j" + strconv.Itoa(runtime.NumCPU())
	return workload{name: "parallel C build", script: script, rounds: 5, reset: func() {
		b.inWork(emptyWork)
		for i := range files {
			text := strings.ReplaceAll(source.String(), "NAME", fmt.Sprint("f", i))
			check(os.WriteFile(b.path(fmt.Sprintf("work/%d.c", i)), []byte(text), 0o644))
		}
		const makefile = "CFLAGS = -O2 -fPIC -MD\nall.so: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -shared -o $@ $^\n"
		check(os.WriteFile(b.path("work/Makefile"), []byte(makefile), 0o644))
	}}
}

// besideSecret adds a .env file, so that the gate serves every open.
func (b bench) besideSecret(w workload) workload {
	reset := w.reset
	w.name += ", beside a .env"
	w.reset = func() {
		reset()
		check(os.WriteFile(b.path("work/.env"), nil, 0o600))
	}
	return w
}

func (b bench) interruptions(c contender) sampler {
	return func() []float64 {
		b.inWork(emptyWork)
		compile(interruptedSource, b.path("data/interrupted"))
		client, tool := c.start("--no-discovery", b.path("data/interrupted"))
		defer stop(client)
		percentage := strings.Fields(must(client.Request("tools/call", wire.CallParams(tool, "{}"))).Text())[0]
		return []float64{must(strconv.ParseFloat(percentage, 64))}
	}
}
