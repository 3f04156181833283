package call

// Caller is who asks for a call. The zero Caller is the one user of a server that verifies no identities.
type Caller struct {
	// User is the subject of a verified token, and Groups are its groups.
	User   string   `json:"user,omitempty"`
	Groups []string `json:"groups,omitempty"`
	// Address is where an HTTP request came from, and Trace the trace id that the request gave.
	Address string `json:"address,omitempty"`
	Trace   string `json:"trace,omitempty"`
}
