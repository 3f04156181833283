package server

import (
	"context"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

type subscriptionParams struct {
	Meta          *mcp.Meta               `json:"_meta"`
	Notifications *mcp.SubscriptionFilter `json:"notifications,omitempty"`
}

// subscribe tells a client of protocol 2026-07-28 of each change to the list, which is all that ever changes.
func (s *Server) subscribe(ctx context.Context, x *exchange) answer {
	var wanted jsontext.Value
	if !isAbsent(x.params.notifications) {
		if err := readObject(x.params.notifications, []member{{"toolsListChanged", &wanted}}); err != nil {
			return answer{small: x.reject(*invalidRequest(`Invalid request: "notifications" is not a filter`))}
		}
	}
	if !x.waiting.growTo(1) {
		return answer{small: x.busy("%d requests are waiting", maxWaits)}
	}
	granted := &mcp.SubscriptionFilter{ToolsListChanged: wanted.Kind() == 't' && !s.config.FixedTools}
	meta := &mcp.Meta{}
	meta.SetSubscriptionID(json.RawMessage(x.id))
	changed := make(chan struct{}, 1)
	stop := s.watchTools(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	defer stop()
	x.from.notify(encodeNotification(mcp.MethodNotificationSubscriptionsAcknowledged, subscriptionParams{meta, granted}))
	for listening := granted.ToolsListChanged; listening; {
		select {
		case <-changed:
			x.from.notify(encodeNotification(mcp.MethodNotificationToolsListChanged, subscriptionParams{Meta: meta}))
		case <-ctx.Done():
			listening = false
		case <-x.from.listening.Done():
			listening = false
		}
	}
	result := &mcp.Result{Meta: meta}
	s.complete(x.request, result)
	return answer{small: x.succeed(result)}
}
