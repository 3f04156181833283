package server

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
)

// lastWithBatches is the last protocol version that has JSON-RPC batches.
const lastWithBatches = "2025-03-26"

// checkVersion holds a request to the rules of the protocol version that it states. On stdio the header is nil.
func checkVersion(r *request, header http.Header) *fault {
	if header != nil {
		if problem := checkHeaders(r, header); problem != nil {
			return problem
		}
	}
	switch {
	case !r.isModern():
		return nil
	case r.capabilities.Kind() != '{':
		return missingMeta(mcp.MetaKeyClientCapabilities)
	case !mcp.IsValidProtocolVersion(r.version):
		return unsupportedVersion(r.version)
	}
	return nil
}

// checkHeaders makes sure that a proxy which routes by the headers has seen the request that is served.
func checkHeaders(r *request, header http.Header) *fault {
	stated := header.Get(mcp.HeaderProtocolVersion)
	if !r.isModern() && !mcp.IsModernProtocol(stated) {
		if stated == "" || mcp.IsValidProtocolVersion(stated) || r.method == mcp.MethodInitialize {
			return nil
		}
		return unsupportedVersion(stated)
	}
	switch {
	case r.version == "":
		return missingMeta(mcp.MetaKeyProtocolVersion)
	case stated != r.version:
		return headerMismatch("The %s header must be %s, as in the request's _meta", mcp.HeaderProtocolVersion, r.version)
	case !mcp.IsValidProtocolVersion(r.version):
		return unsupportedVersion(r.version)
	}
	for _, name := range []string{mcp.HeaderProtocolVersion, mcp.HeaderMethod, mcp.HeaderName} {
		if len(header.Values(name)) > 1 {
			return headerMismatch("The %s header is given more than once", name)
		}
	}
	bodyName := func() (string, bool) {
		if r.method != mcp.MethodToolsCall { // the other methods that have a name are not served
			return mcp.DecodeHeaderValue(header.Get(mcp.HeaderName))
		}
		return r.toolName(), true
	}
	if err := mcp.ValidateStandardHeadersFunc(header.Get, r.version, r.method, bodyName); err != nil {
		return headerMismatch("%.500s", err)
	}
	return nil
}

// checkBatch refuses a batch under a header that states a version without them.
func checkBatch(header http.Header) *fault {
	version := cmp.Or(header.Get(mcp.HeaderProtocolVersion), lastWithBatches)
	if !mcp.IsValidProtocolVersion(version) {
		return unsupportedVersion(version)
	}
	if version > lastWithBatches {
		return invalidRequest("Protocol version %s has no batches. Send each message by itself.", version)
	}
	return nil
}

func headerMismatch(format string, args ...any) *fault {
	return &fault{Code: mcp.HEADER_MISMATCH, Message: fmt.Sprintf(format, args...)}
}

func missingMeta(key string) *fault {
	return &fault{Code: mcp.INVALID_PARAMS, Message: "missing or invalid _meta field " + key}
}

func unsupportedVersion(version string) *fault {
	response := mcp.UnsupportedProtocolVersionError{Version: version, Supported: mcp.ValidProtocolVersions}.JSONRPCError()
	return &response.Error
}

// complete adds what the request's protocol version asks of every result.
func (s *Server) complete(r *request, result *mcp.Result) {
	if r.isModern() {
		result.SetResultType(mcp.ResultTypeComplete)
		result.EnsureResultMeta().SetServerInfo(s.implementation())
	}
}
