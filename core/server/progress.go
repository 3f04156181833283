package server

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	progressInterval = 250 * time.Millisecond
	// heartbeat keeps a client that resets its timeout on progress waiting for a silent call.
	heartbeat  = 2 * time.Second
	maxMessage = 200
)

// lastLine remembers the latest line of a call's output.
type lastLine struct {
	mutex sync.Mutex
	text  []byte
	fresh bool
}

func (l *lastLine) Write(data []byte) (int, error) {
	line := bytes.TrimSpace(data[max(len(data)-maxMessage, 0):])
	line = line[bytes.LastIndexAny(line, "\r\n")+1:]
	if len(line) > 0 {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.text = append(l.text[:0], line...)
		l.fresh = true
	}
	return len(data), nil
}

func (l *lastLine) take() (text string, fresh bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	fresh = l.fresh
	l.fresh = false
	return strings.ToValidUTF8(string(l.text), ""), fresh
}

type progress struct {
	Token    json.RawMessage `json:"progressToken"`
	Progress float64         `json:"progress"`
	Message  string          `json:"message"`
}

// reportProgress sends the seconds so far and the latest line, until stop, after which it sends no more.
// It is silent while replies are piling up.
func reportProgress(ctx context.Context, x *exchange, output *lastLine) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		started := time.Now()
		var sent time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			line, fresh := output.take()
			if x.from.unsent.isFull() || !fresh && time.Since(sent) < heartbeat {
				continue
			}
			sent = time.Now()
			seconds := sent.Sub(started).Round(time.Millisecond).Seconds()
			params := progress{Token: json.RawMessage(x.progressToken), Progress: seconds, Message: line}
			x.from.notify(encodeNotification(string(mcp.MethodNotificationProgress), params))
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}
