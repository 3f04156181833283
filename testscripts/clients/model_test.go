//go:build linux && clients

package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

type object = map[string]any

// toolCall names one of the server's tools. Its arguments are JSON.
type toolCall struct{ name, arguments string }

// dialect is one maker's API for models.
type dialect interface {
	// isTurn tells the requests of the conversation from any others.
	isTurn(*http.Request) bool
	// ask returns the events in which the model makes a call, and finish those in which it says "Finished."
	ask(id int, call toolCall) []object
	finish() []object
	// results returns what the model was told of each call so far.
	results(request []byte) []string
}

// model stands in for a model's API. It makes one call a turn, and then finishes.
type model struct {
	dialect
	calls []toolCall

	mutex    sync.Mutex
	requests [][]byte
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !m.isTurn(r) {
		http.NotFound(w, r)
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.requests = append(m.requests, body)
	events := m.finish()
	if done := len(m.results(body)); done < len(m.calls) {
		events = m.ask(done, m.calls[done])
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "data: %s\n\n", must(json.Marshal(event)))
	}
}

// heard returns all the text of the first request, and the results of the calls.
func (m *model) heard() (opening string, results []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.requests) == 0 {
		return "", nil
	}
	var first any
	must(0, json.Unmarshal(m.requests[0], &first))
	return textIn(first), m.results(m.requests[len(m.requests)-1])
}

// textIn joins the strings of a decoded JSON value.
func textIn(value any) string {
	var all strings.Builder
	switch value := value.(type) {
	case string:
		all.WriteString(value + "\n")
	case []any:
		for _, item := range value {
			all.WriteString(textIn(item))
		}
	case object:
		for _, item := range value {
			all.WriteString(textIn(item))
		}
	}
	return all.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
