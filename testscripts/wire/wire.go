// Package wire is a bare MCP client over stdio, for tests and benchmarks that need the raw protocol.
package wire

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// Client talks to one server process. It is not safe for concurrent use.
type Client struct {
	Cmd *exec.Cmd
	In  io.WriteCloser
	Out io.ReadCloser
	// LastLine is the latest message, as it was received.
	LastLine []byte

	lines  *bufio.Reader
	lastID int
}

// Message is a response or a notification.
type Message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result Result
	Error  *struct {
		Code    int
		Message string
	}
}

// Result holds the fields of any result that is looked at.
type Result struct {
	ProtocolVersion   string
	Tools             []struct{ Name string }
	Content           []struct{ Text string }
	IsError           bool
	StructuredContent struct {
		Stdout, Stderr, Signal    string
		ExitCode                  int
		TimedOut, TruncatedStdout bool
	}
}

// Text is a call's text.
func (r Result) Text() string {
	if len(r.Content) == 0 {
		return ""
	}
	return r.Content[0].Text
}

// Start runs a server and shakes hands with it.
func Start(cmd *exec.Cmd) (*Client, error) {
	c := &Client{Cmd: cmd}
	var err error
	c.In, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	c.Out, err = cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.lines = bufio.NewReaderSize(c.Out, 256<<10)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	const hello = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"wire","version":"0"}}`
	if _, err := c.Request("initialize", hello); err != nil {
		return nil, err
	}
	return c, c.Notify("notifications/initialized", "{}")
}

// Send writes a request and returns its id.
func (c *Client) Send(method, params string) (int, error) {
	c.lastID++
	_, err := fmt.Fprintf(c.In, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.lastID, method, params)
	return c.lastID, err
}

// Notify writes a notification.
func (c *Client) Notify(method, params string) error {
	_, err := fmt.Fprintf(c.In, `{"jsonrpc":"2.0","method":%q,"params":%s}`+"\n", method, params)
	return err
}

// Receive reads the next message. It passes over a change of the list, which discovery may send at any time.
func (c *Client) Receive() (message Message, err error) {
	c.LastLine, err = c.lines.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(c.LastLine, &message)
	}
	if message.Method == "notifications/tools/list_changed" {
		return c.Receive()
	}
	return message, err
}

// Request sends a request, and expects its answer to be the next response.
func (c *Client) Request(method, params string) (Result, error) {
	id, err := c.Send(method, params)
	for err == nil {
		var message Message
		message, err = c.Receive()
		switch {
		case err != nil || message.Method != "":
		case string(message.ID) != strconv.Itoa(id) || message.Error != nil:
			err = fmt.Errorf("request %d was answered with %.300s", id, c.LastLine)
		default:
			return message.Result, nil
		}
	}
	return Result{}, err
}

// CallParams spells the parameters of tools/call.
func CallParams(tool, arguments string) string {
	return fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments)
}

// Close ends the input and waits for the server.
func (c *Client) Close() error {
	c.In.Close()
	return c.Cmd.Wait()
}

// Status returns a number from the server's /proc status, such as VmRSS in KiB.
func (c *Client) Status(field string) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.Cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "\n"+field+":")
	var value int
	_, err = fmt.Sscan(rest, &value)
	return value, err
}
