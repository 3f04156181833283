// Package metrics counts calls, and writes the counts in Prometheus's text format. The client libraries
// read /proc or register descriptors as they initialise, which every start on stdio would pay for.
package metrics

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// bounds are the upper ends of the durations' buckets, in seconds.
var bounds = [...]float64{0.002, 0.01, 0.05, 0.25, 1, 5, 30, 120, 600, 3600}

// Call is one call that has ended or was refused. Its texts come from the server, never from a client.
type Call struct {
	Program, Outcome, Approval string
	Denied, Ran                bool
	Duration                   time.Duration
}

// Counts is the totals of one server. A nil Counts counts nothing.
type Counts struct {
	mutex     sync.Mutex
	byProgram map[string]*totals
}

type totals struct {
	outcomes, approvals map[string]int
	denials             int
	// within counts the runs that took at most each of bounds.
	within  [len(bounds)]int
	runs    int
	seconds float64
}

func newTotals() *totals { return &totals{outcomes: map[string]int{}, approvals: map[string]int{}} }

// New returns empty Counts.
func New() *Counts { return &Counts{byProgram: map[string]*totals{allPrograms: newTotals()}} }

// allPrograms is the key of the sum. No program has that name.
const allPrograms = "*"

// Add counts a call.
func (c *Counts) Add(call Call) {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.byProgram[call.Program] == nil {
		c.byProgram[call.Program] = newTotals()
	}
	c.byProgram[call.Program].add(call)
	c.byProgram[allPrograms].add(call)
}

func (t *totals) add(call Call) {
	t.outcomes[call.Outcome]++
	if call.Approval != "" {
		t.approvals[call.Approval]++
	}
	if call.Denied {
		t.denials++
	}
	if !call.Ran {
		return
	}
	t.runs++
	t.seconds += call.Duration.Seconds()
	for i, bound := range bounds {
		if call.Duration.Seconds() <= bound {
			t.within[i]++
		}
	}
}

// Depth is how full a queue is.
type Depth struct {
	Queue            string
	Running, Waiting int
}

// Text returns the metrics. Unless byProgram is set, they name no program.
func (c *Counts) Text(byProgram bool, depths ...Depth) []byte {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	programs := []string{allPrograms}
	if byProgram {
		isSum := func(key string) bool { return key == allPrograms }
		programs = slices.DeleteFunc(slices.Sorted(maps.Keys(c.byProgram)), isSum)
	}
	var out bytes.Buffer
	family := func(name, kind, help string) {
		fmt.Fprintf(&out, "# HELP cli2mcp_%s %s\n# TYPE cli2mcp_%[1]s %[3]s\n", name, help, kind)
	}
	byLabel := func(name, label, program string, counts map[string]int) {
		for _, value := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(&out, "cli2mcp_%s{program=%q,%s=%q} %d\n", name, program, label, value, counts[value])
		}
	}
	family("calls_total", "counter", "Calls that ended or were refused.")
	for _, program := range programs {
		byLabel("calls_total", "outcome", program, c.byProgram[program].outcomes)
	}
	family("denials_total", "counter", "Calls that the call policy or the sandbox denied something.")
	for _, program := range programs {
		fmt.Fprintf(&out, "cli2mcp_denials_total{program=%q} %d\n", program, c.byProgram[program].denials)
	}
	family("approvals_total", "counter", "Calls that needed a person's approval, by the answer.")
	for _, program := range programs {
		byLabel("approvals_total", "answer", program, c.byProgram[program].approvals)
	}
	family("call_duration_seconds", "histogram", "How long calls ran.")
	for _, program := range programs {
		c.byProgram[program].writeDurations(&out, program)
	}
	family("queue_running", "gauge", "Calls or tasks that hold a slot.")
	for _, depth := range depths {
		fmt.Fprintf(&out, "cli2mcp_queue_running{queue=%q} %d\n", depth.Queue, depth.Running)
	}
	family("queue_depth", "gauge", "Calls or tasks that wait for a slot.")
	for _, depth := range depths {
		fmt.Fprintf(&out, "cli2mcp_queue_depth{queue=%q} %d\n", depth.Queue, depth.Waiting)
	}
	return out.Bytes()
}

func (t *totals) writeDurations(out *bytes.Buffer, program string) {
	const name = "cli2mcp_call_duration_seconds"
	for i, bound := range bounds {
		fmt.Fprintf(out, "%s_bucket{program=%q,le=\"%g\"} %d\n", name, program, bound, t.within[i])
	}
	fmt.Fprintf(out, "%s_bucket{program=%q,le=\"+Inf\"} %d\n", name, program, t.runs)
	fmt.Fprintf(out, "%s_sum{program=%q} %g\n%[1]s_count{program=%[2]q} %[4]d\n", name, program, t.seconds, t.runs)
}
