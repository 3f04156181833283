//go:build linux && clients

package clients

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// appMessage is what the test reads of a message from `codex app-server`.
type appMessage struct {
	ID, Error json.RawMessage
	Method    string
	Result    struct{ Thread struct{ ID string } }
	Params    struct{ Message string }
}

// attend takes one turn as Codex's user, and gives the answers in order to the server's questions, which it returns.
func (s *session) attend(calls []toolCall, answers ...string) (questions []string) {
	cmd := s.start(calls, "app-server")
	input := must(cmd.StdinPipe())
	messages := json.NewDecoder(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	defer func() { _ = cmd.Wait() }()
	defer input.Close()
	send := func(message object) { must(0, json.NewEncoder(input).Encode(message)) }
	send(object{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "test", "version": "1"}}})
	for {
		var message appMessage
		if err := messages.Decode(&message); err != nil || message.Error != nil {
			s.t.Fatalf("after the questions %q: %v %s", questions, err, message.Error)
		}
		switch {
		case message.Method == "" && string(message.ID) == "1":
			send(object{"method": "initialized"})
			send(object{"id": 2, "method": "thread/start", "params": object{}})
		case message.Method == "" && string(message.ID) == "2":
			prompt := []object{{"type": "text", "text": "Go on."}}
			turn := object{"threadId": message.Result.Thread.ID, "input": prompt}
			send(object{"id": 3, "method": "turn/start", "params": turn})
		case message.Method == "mcpServer/elicitation/request":
			action := "accept" // Codex has its own question about any tool that may write
			if strings.HasPrefix(message.Params.Message, "Allow this to run") {
				action = answers[min(len(questions), len(answers)-1)]
				questions = append(questions, message.Params.Message)
			}
			send(object{"id": message.ID, "result": object{"action": action, "content": object{"approve": true}}})
		case message.Method == "turn/completed":
			return questions
		}
	}
}

func TestCodexPutsTheQuestionToItsUser(t *testing.T) {
	s := newSession(t, codex{})
	const config = "servers:\n  - {command: touch, cwd: '%s', ask_writes: true}\n"
	s.write("tools.yaml", fmt.Sprintf(config, s.path("project")))
	answers := []string{"accept", "decline", "cancel"}
	var calls []toolCall
	for _, answer := range answers {
		calls = append(calls, toolCall{"touch", fmt.Sprintf(`{"args":[%q]}`, answer)})
	}
	questions := s.attend(calls, answers...)
	_, results := s.model.heard()
	if len(questions) != len(calls) || len(results) != len(calls) {
		t.Fatalf("the user was asked %q, and the model heard %q", questions, results)
	}
	for i, said := range []string{"created", "the user declined it", "the question was dismissed"} {
		answer := answers[i]
		if !strings.Contains(questions[i], "/touch "+answer+"\n") || !strings.Contains(results[i], said) {
			t.Errorf("%s: the user was asked %q, and the model heard %q", answer, questions[i], results[i])
		}
		if _, err := os.Stat(s.path("project/" + answer)); (err == nil) != (answer == "accept") {
			t.Errorf("%s: the file that the call would make: %v", answer, err)
		}
	}
}

func TestAClientWithNoOneToAskRunsNothing(t *testing.T) {
	onEachClient(t, func(t *testing.T, s *session) {
		const config = "servers:\n  - {command: git, sandbox: 'ro:%s', ask: [log]}\n"
		s.write("tools.yaml", fmt.Sprintf(config, s.path("project")))
		_, results := s.play(toolCall{"git_log", "{}"}, toolCall{"git_show", "{}"})
		if !strings.Contains(results[0], "needs a person's approval") || strings.Contains(results[0], "pears") {
			t.Errorf("git_log gave %s", results[0])
		}
		if !strings.Contains(results[1], "Pick pears") {
			t.Errorf("git_show gave %s", results[1])
		}
	})
}
