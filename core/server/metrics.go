package server

import (
	"net/http"

	"github.com/cli2mcp/cli2mcp/core/metrics"
)

// serveMetrics takes the server's own token. Where there are only users' tokens it takes those, and
// names no program, since a user may not know of them all.
func (s *Server) serveMetrics(access Access) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		isForUsers := access.Users != nil && access.Token() == ""
		if isForUsers {
			if _, ok := access.identify(w, r); !ok {
				return
			}
		} else if !access.demandToken(w, r) {
			return
		}
		calls := metrics.Depth{Queue: "calls"}
		calls.Running, calls.Waiting = s.slots.Depth()
		depths := []metrics.Depth{calls}
		if s.config.Tasks != nil {
			tasks := metrics.Depth{Queue: "tasks"}
			tasks.Running, tasks.Waiting = s.tasks().Depth()
			depths = append(depths, tasks)
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(s.config.Counts.Text(!isForUsers, depths...))
	}
}
