package server

import (
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
)

// session is what mcp-go needs of a client in order to notify it.
type session struct {
	initialized, shookHands, wantsListChanges atomic.Bool
	notifications                             chan mcp.JSONRPCNotification
}

func (s *session) SessionID() string { return "stdio" }

func (s *session) Initialize() { s.initialized.Store(true) }

func (s *session) Initialized() bool { return s.initialized.Load() }

func (s *session) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.notifications }

// forwardNotifications also serves protocol 2026-07-28, where a notification is sent only to a
// subscription and carries its id.
func (c *connection) forwardNotifications() {
	var subscription map[string]any
	for {
		select {
		case notification := <-c.notifications:
			if notification.Method == mcp.MethodNotificationSubscriptionsAcknowledged {
				subscription = notification.Params.Meta
			} else if !c.shookHands.Load() {
				if !c.wantsListChanges.Load() {
					continue
				}
				notification.Params.Meta = subscription
			}
			c.send(notification)
		case <-c.ctx.Done():
			return
		}
	}
}

func (s *session) SetSubscriptionFilter(filter mcp.SubscriptionFilter) {
	s.wantsListChanges.Store(filter.ToolsListChanged)
}

func (s *session) SubscriptionFilter() (mcp.SubscriptionFilter, bool) {
	return mcp.SubscriptionFilter{ToolsListChanged: s.wantsListChanges.Load()}, !s.shookHands.Load()
}
