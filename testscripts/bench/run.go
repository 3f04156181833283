package main

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

const gigabyteLine = "head -c 1000000000 /dev/zero | cat | wc -c"

func (b bench) runMeasures() []measure {
	return []measure{
		b.lineMeasure("run: 1 GB through three stages", gigabyteLine, 1),
		b.lineMeasure("run: three short stages", "head -c 1 /dev/zero | cat | wc -c", 50),
		b.lineMeasure("run: a pattern and a redirection", "wc -c /usr/bin/tru* > /dev/null", 50),
		{name: "run: 1 GB through three stages, peak memory", unit: "MB", rounds: 1, ours: func() []float64 {
			client := b.startToolbox()
			defer stop(client)
			succeed(client, "run", fmt.Sprintf(`{"command":%q}`, gigabyteLine))
			return megabytes(client, "VmHWM")
		}},
	}
}

func (b bench) lineMeasure(name, line string, count int) measure {
	return measure{
		name: name, unit: "ms", rounds: 7, refName: "sh",
		ref: func() []float64 { return timed(count, func() { check(exec.Command("sh", "-c", line).Run()) }) },
		ours: func() []float64 {
			client := b.startToolbox()
			defer stop(client)
			return timed(count, func() { succeed(client, "run", fmt.Sprintf(`{"command":%q}`, line)) })
		},
	}
}

func (b bench) startToolbox() *wire.Client {
	const config = `servers:
  - {command: head, sandbox: 'ro:data', no_discovery: true}
  - {command: cat, sandbox: 'ro:data', no_discovery: true}
  - {command: wc, sandbox: 'ro:data', no_discovery: true}
`
	check(os.WriteFile(b.path("toolbox.yaml"), []byte(config), 0o600))
	client, _ := b.ours[:1].start("--config", b.path("toolbox.yaml"))
	return client
}
