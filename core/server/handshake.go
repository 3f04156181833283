package server

import (
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
)

// answerAtOnce serves the requests that need no tools. Each era of the protocol has its own.
func (s *Server) answerAtOnce(from *peer, r *request) reply {
	switch {
	case r.method == mcp.MethodInitialize && !r.isModern():
		from.shookHands(showsForms(r.params.capabilities))
		return r.succeed(mcp.InitializeResult{
			ProtocolVersion: mcp.NegotiateLegacyVersion(textOf(r.params.protocolVersion)),
			Capabilities:    s.capabilities(),
			ServerInfo:      s.implementation(),
			Instructions:    s.instructions(from),
		})
	case r.method == mcp.MethodPing && !r.isModern():
		return r.succeed(struct{}{})
	case r.method == mcp.MethodServerDiscover && r.isModern():
		result := &mcp.DiscoverResult{
			SupportedVersions: mcp.ValidProtocolVersions,
			Capabilities:      s.capabilities(),
			Instructions:      s.instructions(from),
		}
		s.offerTasks(&result.Capabilities)
		s.complete(r, &result.Result)
		result.SetCacheHints(0, mcp.CacheScopePrivate)
		return r.succeed(result)
	}
	unknown := fmt.Sprintf("Method %.100s not found in this version of the protocol, or not served", r.method)
	return r.reject(fault{Code: mcp.METHOD_NOT_FOUND, Message: unknown})
}

func (s *Server) implementation() mcp.Implementation {
	return mcp.Implementation{Name: s.config.Name, Version: s.config.Version}
}

func (s *Server) capabilities() (offered mcp.ServerCapabilities) {
	offered.Tools = &struct {
		ListChanged bool `json:"listChanged,omitempty"`
	}{!s.config.FixedTools}
	if s.config.Tasks != nil {
		offered.Tasks = mcp.NewTasksCapability()
	}
	return offered
}

func (s *Server) instructions(from *peer) string {
	if s.config.Instructions == nil {
		return ""
	}
	return s.config.Instructions(from.caller)
}
