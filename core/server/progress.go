package server

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/tool"
)

const (
	progressInterval = 250 * time.Millisecond
	// heartbeat keeps a client that resets its timeout on progress waiting for a silent call.
	heartbeat  = 2 * time.Second
	maxMessage = 200
)

// notifierKey holds a function that sends a notification before it returns. mcp-go's own path is a
// channel, on which progress can be overtaken by the result.
type notifierKey struct{}

// lastLine remembers the latest line of a call's output.
type lastLine struct {
	mutex sync.Mutex
	text  []byte
	fresh bool
}

func (l *lastLine) Write(data []byte) (int, error) {
	line := bytes.TrimSpace(data[max(len(data)-maxMessage, 0):])
	if line = line[bytes.LastIndexAny(line, "\r\n")+1:]; len(line) > 0 {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.text, l.fresh = append(l.text[:0], line...), true
	}
	return len(data), nil
}

func (l *lastLine) take() (text string, fresh bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	fresh, l.fresh = l.fresh, false
	return strings.ToValidUTF8(string(l.text), ""), fresh
}

// reportProgress sends the seconds so far and the latest line, until stop, which waits for the last to be sent.
func (s *Server) reportProgress(ctx context.Context, token mcp.ProgressToken) (_ context.Context, stop func()) {
	notify, direct := ctx.Value(notifierKey{}).(func(any))
	output, stopped := &lastLine{}, make(chan struct{})
	reporting, cancel := context.WithCancel(ctx)
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for started, sent := time.Now(), (time.Time{}); ; {
			select {
			case <-reporting.Done():
				return
			case <-ticker.C:
			}
			line, fresh := output.take()
			if !fresh && time.Since(sent) < heartbeat {
				continue
			}
			sent = time.Now()
			params := map[string]any{"progressToken": token, "progress": sent.Sub(started).Round(time.Millisecond).Seconds(), "message": line}
			if method := string(mcp.MethodNotificationProgress); direct {
				notify(mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{Method: method, Params: mcp.NotificationParams{AdditionalFields: params}}})
			} else {
				_ = s.mcp.SendNotificationToClient(ctx, method, params) // progress may be lost
			}
		}
	}()
	return tool.WithObserver(ctx, output), func() {
		cancel()
		<-stopped
	}
}
