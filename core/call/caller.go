package call

import "github.com/cli2mcp/cli2mcp/core/audit"

// Caller is who asks for a call. The zero Caller is the one user of a server that verifies no identities.
type Caller struct {
	// User is the subject of a verified token, and Groups are its groups.
	User   string   `json:"user,omitempty"`
	Groups []string `json:"groups,omitempty"`
	// Address is where an HTTP request came from, and Trace the trace id that the request gave.
	Address string `json:"address,omitempty"`
	Trace   string `json:"trace,omitempty"`
}

// line starts the audit line of a call to a tool.
func (c Caller) line(tool string) audit.Entry {
	return audit.Entry{Tool: tool, User: c.User, Address: c.Address, Trace: c.Trace}
}
