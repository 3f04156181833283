package denial

import (
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Exit codes of a program, or of a shell whose child, the kernel ended for passing a limit.
const (
	cpuExitCode      = 128 + 24
	fileSizeExitCode = 128 + 25
)

// What programs print, in lower case, when a limit made a system call fail.
var (
	allocationPhrases = []string{
		"out of memory", "cannot allocate", "memoryerror", "memory exhausted", "bad_alloc", "allocation fail",
		"memory allocation", "enomem", "insufficient memory",
	}
	fileSizePhrases = []string{"file size limit exceeded", "file too large"}
	forkPhrases     = []string{"cannot fork", "fork: resource temporarily", "fork: retry"}
)

// limitHit returns the limit that a failed run passed. Where the kernel only failed a system
// call, the program's complaint is all there is to go by.
func limitHit(limits sandbox.Limits, exit sandbox.Exit, output string) sandbox.Limit {
	output = strings.ToLower(output)
	switch {
	case exit.Limit != "":
		return exit.Limit
	case limits.CPU > 0 && exit.Code == cpuExitCode:
		return sandbox.CPULimit
	case limits.FileSize > 0 && (exit.Code == fileSizeExitCode || mentions(output, fileSizePhrases)):
		return sandbox.FileSizeLimit
	case limits.RefusesAllocations() && mentions(output, allocationPhrases):
		return sandbox.MemoryLimit
	case limits.Processes > 0 && mentions(output, forkPhrases):
		return sandbox.ProcessesLimit
	}
	return ""
}

// DescribeLimit names a limit, its value and its option.
func DescribeLimit(limits sandbox.Limits, limit sandbox.Limit) string {
	return map[sandbox.Limit]string{
		sandbox.MemoryLimit:    "memory limit of " + humanize.Bytes(limits.Memory),
		sandbox.CPULimit:       "CPU time limit of " + limits.CPU.String(),
		sandbox.FileSizeLimit:  "file size limit of " + humanize.Bytes(limits.FileSize),
		sandbox.ProcessesLimit: "limit of " + strconv.Itoa(limits.Processes) + " processes",
	}[limit] + " (--" + string(limit) + ")"
}
