package queue

import (
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/cli2mcp/cli2mcp/core/approval"
)

// version is in every record. A replica leaves alone those of another.
const version = 1

func otherVersion(found int) error {
	return fmt.Errorf("its record is of version %d, and this replica reads version %d", found, version)
}

const (
	retention  = 24 * time.Hour
	maxRecords = 25_000
)

// shelf is the name of a stream.
type shelf string

const (
	records   shelf = "CLI2MCP_TASKS"
	arguments shelf = "CLI2MCP_ARGUMENTS"
	results   shelf = "CLI2MCP_RESULTS"
	outputs   shelf = "CLI2MCP_OUTPUT"
	approvals shelf = "CLI2MCP_APPROVALS"
)

func (s shelf) subject(name string) string {
	return strings.ToLower(strings.Replace(string(s), "_", ".", 1)) + "." + name
}

func (s shelf) config(megabytes int64) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: string(s), Subjects: []string{s.subject(">")}, Storage: jetstream.FileStorage,
		MaxAge: retention, MaxBytes: megabytes << 20, MaxMsgs: 100_000, Discard: jetstream.DiscardOld,
	}
}

// streamConfigs keeps each kind apart, so that a flood of one pushes out no other.
func streamConfigs() []jetstream.StreamConfig {
	ofRecords := records.config(64)
	ofRecords.MaxMsgs = maxRecords
	ofRecords.MaxMsgsPerSubject = 1
	ofArguments := arguments.config(96)
	ofArguments.Discard = jetstream.DiscardNew
	ofApprovals := approvals.config(16)
	ofApprovals.MaxMsgsPerSubject = 1
	ofApprovals.MaxAge = 2 * approval.Lifetime
	return []jetstream.StreamConfig{ofRecords, ofArguments, results.config(256), outputs.config(512), ofApprovals}
}
