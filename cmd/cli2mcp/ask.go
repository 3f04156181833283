package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/call"
)

// askOnTerminal does not read standard input, which the caller may have filled.
func askOnTerminal(ctx context.Context, question call.Question) *call.Answer {
	answer := &call.Answer{Verdict: call.Unanswerable, Digest: question.Digest}
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return answer
	}
	defer terminal.Close()
	stop := context.AfterFunc(ctx, func() { terminal.Close() })
	defer stop()
	fmt.Fprintf(terminal, "%s\nRun it? [y/N] ", question.Text)
	line, err := bufio.NewReader(terminal).ReadString('\n')
	switch word := strings.ToLower(strings.TrimSpace(line)); {
	case err != nil:
		answer.Verdict = call.Dismissed
	case word == "y" || word == "yes":
		answer.Verdict = call.Accepted
	default:
		answer.Verdict = call.Declined
	}
	return answer
}
