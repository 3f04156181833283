package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// interfaceMeasures cover the other ways in, which the peer does not have.
func (b bench) interfaceMeasures() []measure {
	bare := b.spawns(100, trueProgram)
	server := b.ours[0]
	command := func(count int, args ...string) sampler {
		return func() []float64 { return timed(count, func() { check(exec.Command(server, args...).Run()) }) }
	}
	configured := func(programs ...string) sampler {
		path := b.path(fmt.Sprint(len(programs), ".yaml"))
		const entry = "\n- {sandbox: 'ro:data', command: "
		config := "servers:" + entry + strings.Join(programs, "}"+entry) + "}"
		check(os.WriteFile(path, []byte(config), 0o600))
		cached := sync.OnceFunc(func() { check(exec.Command(server, "setup", "cursor", "--", "--config", path).Run()) })
		return func() []float64 {
			cached()
			return startUp("--config", path)(contender{server})
		}
	}
	parse := func(size int) sampler {
		var page bytes.Buffer
		for page.WriteString("Usage: big [options]\n\nOptions:\n"); page.Len() < size; {
			fmt.Fprintf(&page, "  --flag-%d=VALUE   Sets one of very many things (default: none)\n", page.Len())
		}
		path := b.path(fmt.Sprint(size, ".txt"))
		check(os.WriteFile(path, page.Bytes(), 0o600))
		return command(1, "inspect", "--json", "--help-file", path, "big")
	}
	return []measure{
		{name: "HTTP round trip, true", unit: "ms", rounds: 5, ours: b.overHTTP, refName: "bare spawn", ref: bare},
		{
			name:    "execute round trip, true",
			unit:    "ms",
			rounds:  5,
			ours:    b.alone(roundTrips(100, `{"args":"a 'b c'"}`, "--tools", "execute", trueProgram)),
			refName: "bare spawn",
			ref:     bare,
		},
		{
			name:    "cli2mcp call, true",
			unit:    "ms",
			rounds:  5,
			ours:    command(20, "call", "--sandbox", "ro:"+b.path("data"), trueProgram),
			refName: "bare spawn",
			ref:     bare,
		},
		{
			name: "warm start, 20 programs", unit: "ms", rounds: 15, refName: "rg alone", ref: configured("rg"),
			ours: configured(strings.Fields("rg git jq grep sed sort tar ls cp cut du head tail wc uniq diff " +
				"find xargs date od")...),
		},
		{name: "first start, git and its subcommands", unit: "ms", rounds: 3, ours: b.alone(b.firstStart("git"))},
		{name: "parse 4 MB of help", unit: "ms", rounds: 3, ours: parse(4_000_000), refName: "0.4 MB", ref: parse(400_000)},
	}
}

func (b bench) overHTTP() []float64 {
	cmd := exec.Command(b.ours[0], append(b.ours[1:], "--http", "127.0.0.1:0", trueProgram)...)
	cmd.Env = append(os.Environ(), "CLI2MCP_TOKEN=bench")
	stderr := must(cmd.StderrPipe())
	check(cmd.Start())
	defer func() {
		check(cmd.Process.Signal(syscall.SIGTERM))
		http.DefaultClient.CloseIdleConnections()
		check(cmd.Wait())
	}()
	_, url, _ := strings.Cut(strings.TrimSpace(must(bufio.NewReader(stderr).ReadString('\n'))), "listening on ")
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + wire.CallParams("true", "{}") + "}"
	return timed(100, func() {
		request := must(http.NewRequest(http.MethodPost, url, strings.NewReader(body)))
		request.Header = http.Header{"Authorization": {"Bearer bench"}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		check(err)
		defer response.Body.Close()
		if reply := must(io.ReadAll(response.Body)); !bytes.Contains(reply, []byte(`"exitCode":0`)) {
			log.Panicf("a call failed: %s", reply)
		}
	})
}
