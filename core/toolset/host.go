// Package toolset decides which tools exist: it opens each program in its sandbox, and gives its
// tools their names, their descriptions and their share of the list. It makes Plans, and runs none.
package toolset

import (
	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/internal/spool"
	"github.com/cli2mcp/cli2mcp/core/mask"
	"github.com/cli2mcp/cli2mcp/core/metrics"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// Host is what all the programs of one server share. Without Spool no output is kept, and without
// Tasks there are no task tools.
type Host struct {
	Log   hclog.Logger
	Audit *audit.Log
	Mask  *mask.Set
	// Counts is set where metrics are served.
	Counts *metrics.Counts
	Spool  *spool.Spool
	Tasks  *task.Registry
	// Secrets lists files that no call may read.
	Secrets []string
	// MaxList bounds the list of tools and the instructions. Zero stands for the default.
	MaxList uint64
	Run     config.RunMode
}

// NewHost returns a Host that keeps output and tasks, until Close.
func NewHost() Host {
	return Host{Mask: &mask.Set{}, Spool: &spool.Spool{}, Tasks: &task.Registry{Slots: 1}}
}

// Close ends the tasks of a Host from NewHost, and drops its kept output.
func (h Host) Close() {
	h.Tasks.Close()
	h.Spool.Close()
}

// Recorder records calls in the Host's logs.
func (h Host) Recorder() call.Recorder {
	return call.Recorder{Audit: h.Audit, Log: h.Log, Counts: h.Counts, Mask: h.Mask}
}
