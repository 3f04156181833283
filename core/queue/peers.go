package queue

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cli2mcp/cli2mcp/core/task"
)

// Replicas tell each other of running tasks by plain messages, which NATS does not store.
const (
	lookSubject  = "cli2mcp.v1.replica."
	newsSubject  = "cli2mcp.v1.news"
	aliveSubject = "cli2mcp.v1.alive."

	// newsInterval is the least time between two messages about one task.
	newsInterval = 10 * time.Millisecond
)

type news struct {
	ID     string `json:"id"`
	Events int64  `json:"events"`
}

// announce returns when the task has ended, or the store closes. If a message is lost, tidy makes up for it.
func (s *Store) announce(t *task.Task) {
	for told := int64(0); ; {
		t.Wait(s.open, told)
		now := t.Summary()
		if now.Status.Ended() || s.open.Err() != nil {
			return
		}
		told = now.Counters.Events
		message, _ := json.Marshal(news{now.ID, told})
		_ = s.link.conn.Publish(newsSubject, message)
		select {
		case <-time.After(newsInterval):
		case <-t.Gone():
		}
	}
}

func (s *Store) hear(message *nats.Msg) {
	var heard news
	if json.Unmarshal(message.Data, &heard) == nil {
		s.index.noteEvents(heard.ID, heard.Events)
	}
}

// look asks for a running task, with its events after From.
type look struct {
	ID   string `json:"id"`
	From int64  `json:"from"`
}

// partsHere returns none for a task that has not started, or whose end is in its record. An end is never
// shown before it is stored.
func (s *Store) partsHere(asked look) task.Parts {
	held := s.holdingOf(asked.ID)
	if held == nil || held.task == nil {
		return task.Parts{}
	}
	parts := held.task.Parts(asked.From)
	status := held.task.Summary().Status
	r, _ := s.index.get(asked.ID)
	if !status.Ended() || status == task.Cancelled && r != nil && r.Summary.Status == task.Cancelled {
		parts.Result = nil
		return parts
	}
	select {
	case <-held.over:
	case <-time.After(answerTime / 2):
	}
	return task.Parts{}
}

// show answers a look in chunks, of which the last is not full.
func (s *Store) show(request *nats.Msg) {
	var asked look
	if json.Unmarshal(request.Data, &asked) != nil {
		return
	}
	answer, _ := json.Marshal(s.partsHere(asked))
	if len(answer)%chunkSize == 0 {
		answer = append(answer, ' ')
	}
	for chunk := range slices.Chunk(answer, chunkSize) {
		_ = request.Respond(chunk) // the asker gives up in time
	}
}

func (s *Store) partsAt(ctx context.Context, replica string, asked look) (parts task.Parts, err error) {
	if replica == s.replica {
		return s.partsHere(asked), nil
	}
	inbox, err := s.link.conn.SubscribeSync(s.link.conn.NewInbox())
	if err != nil {
		return parts, err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	request, _ := json.Marshal(asked)
	if err := s.link.conn.PublishRequest(lookSubject+replica, inbox.Subject, request); err != nil {
		return parts, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	var answer []byte
	for isFull := true; isFull; {
		chunk, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return parts, err
		}
		answer = append(answer, chunk.Data...)
		isFull = len(chunk.Data) == chunkSize
	}
	err = json.Unmarshal(answer, &parts)
	return parts, err
}

func (s *Store) isAlive(replica string) bool {
	_, err := s.link.conn.Request(aliveSubject+replica, nil, tidyInterval)
	return err == nil
}
