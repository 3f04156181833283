//go:build linux

package testscripts

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestConfig(t *testing.T) { runScripts(t, "config", machine{}) }

// httpServer is a server on a loopback port, and the means to call it.
type httpServer struct {
	cmd        *exec.Cmd
	url, token string
	transport  http.RoundTripper
}

func startHTTP(t *testing.T, args ...string) *httpServer {
	return listening(t, command(t, machine{}, append([]string{"--http", "127.0.0.1:0"}, args...)...))
}

// listening starts a server, and waits for its address.
func listening(t *testing.T, cmd *exec.Cmd) *httpServer {
	s := &httpServer{cmd: cmd, transport: &http.Transport{}}
	stderr := must(s.cmd.StderrPipe())
	log := bufio.NewScanner(stderr)
	must(0, s.cmd.Start())
	for s.url == "" && log.Scan() {
		if _, token, ok := strings.Cut(log.Text(), "Bearer token: "); ok {
			s.token = token
		}
		_, s.url, _ = strings.Cut(log.Text(), "listening on ")
	}
	if s.url == "" {
		t.Fatal("the server did not start")
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }() // or a server that crashes would hang on its trace
	return s
}

func (s *httpServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, given := request.Header["Authorization"]; !given {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	return s.transport.RoundTrip(request)
}

// post returns the status, the session id and the body as one text.
func (s *httpServer) post(body string, headers ...string) string {
	request := must(http.NewRequest(http.MethodPost, s.url, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
		if name == "Host" {
			request.Host = value
		}
	}
	response, err := s.RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return fmt.Sprint(response.StatusCode, " ", response.Header.Get("Mcp-Session-Id"), " ",
		string(must(io.ReadAll(response.Body))))
}

func shellRequest(script string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + shell(script) + `}`
}

func TestHTTPServesTheOfficialClient(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "sh")
	transport := &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: &http.Client{Transport: s}}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
	defer session.Close()
	arguments := struct {
		Args  []string `json:"args"`
		Stdin string   `json:"stdin"`
	}{[]string{"-c", "wc -c"}, strings.Repeat("x", 6<<20)}
	result := must(session.CallTool(t.Context(), &mcp.CallToolParams{
		Name:      must(session.ListTools(t.Context(), nil)).Tools[0].Name,
		Arguments: arguments,
	}))
	if text := result.Content[0].(*mcp.TextContent).Text; text != fmt.Sprintln(6<<20) {
		t.Error(text)
	}
}

func TestHTTPGuards(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "--allow-host", "tools.example", "--allow-origin", "https://app.example", "sh")
	for header, want := range map[string]string{
		"X-None: -":                   "200",
		"Authorization: ":             "401",
		"Authorization: Bearer wrong": "401",
		"Origin: https://evil.test":   "403",
		"Origin: http://localhost:1":  "403",
		"Origin: null":                "403",
		"Origin: https://app.example": "200",
		"Host: evil.test":             "403",
		"Host: tools.example:443":     "200",
		"Mcp-Session-Id: from-a-peer": "200",
	} {
		got := s.post(shellRequest("echo ran"), header)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "ran\\n") != (want == "200") {
			t.Errorf("%s: %s", header, got)
		}
	}
	if got := s.post(shellRequest(strings.Repeat("x", 17<<20))); !strings.HasPrefix(got, "413") {
		t.Errorf("%.200s", got)
	}
	health, err := http.Get(strings.Replace(s.url, "/mcp", "/healthz", 1))
	if err != nil {
		t.Fatal(err)
	}
	health.Body.Close()
	if health.StatusCode != http.StatusOK {
		t.Error(health.Status)
	}
}

// stall sends a request's headers, and none of its body.
func (s *httpServer) stall(t *testing.T, start string, headers ...string) net.Conn {
	connection := must(net.Dial("tcp", must(url.Parse(s.url)).Host))
	t.Cleanup(func() { connection.Close() })
	must(fmt.Fprintf(connection, "%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n", start, strings.Join(headers, "\r\n")))
	must(0, connection.SetReadDeadline(time.Now().Add(25*time.Second)))
	return connection
}

func TestHTTPOutlastsSlowClients(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "sh")
	strangers := []net.Conn{s.stall(t, "POST /mcp", "Content-Length: 9"), s.stall(t, "GET /healthz", "Content-Length: 9")}
	for range 20 {
		slow := s.stall(t, "POST /mcp", "Authorization: Bearer "+s.token, "Transfer-Encoding: chunked",
			"Expect: 100-continue")
		if status := must(bufio.NewReader(slow).ReadString('\n')); !strings.Contains(status, " 100 ") {
			t.Fatal(status)
		}
	}
	if got := s.post(shellRequest("sleep 11; echo outlasted")); !strings.Contains(got, `"stdout":"outlasted\n"`) {
		t.Error(got)
	}
	for _, stranger := range strangers {
		if _, err := io.ReadAll(stranger); err != nil {
			t.Error("a stranger keeps its connection:", err)
		}
	}
}

func TestHTTPTasksOutliveTheirRequest(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "--tasks", "sh")
	started := s.post(strings.Replace(shellRequest("sleep 1; echo later"), `"params":{`, `"params":{"task":{},`, 1))
	id := regexp.MustCompile(`"taskId":"[^"]+"`).FindString(started)
	got := s.post(`{"jsonrpc":"2.0","id":2,"method":"tasks/result","params":{` + id + `}}`)
	if !strings.Contains(got, `"stdout":"later\n"`) {
		t.Error(started, got)
	}
}

func TestHTTPOverTLSKeepsItsSecretsFromCalls(t *testing.T) {
	t.Parallel()
	source := httptest.NewTLSServer(nil)
	dir := t.TempDir()
	defer source.Close()
	pair := source.TLS.Certificates[0]
	for name, content := range map[string][]byte{
		"cert": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		"key": pem.EncodeToMemory(&pem.Block{
			Type:  "PRIVATE KEY",
			Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey)),
		}),
		"token": []byte("\ufeffsesame\r\n"),
	} {
		must(0, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	s := startHTTP(t, "--tls-cert", dir+"/cert", "--tls-key", dir+"/key", "--token-file", dir+"/token",
		"--sandbox", "ro:"+dir, "sh")
	roots := x509.NewCertPool()
	roots.AddCert(source.Certificate())
	s.token = "sesame"
	s.transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	got := s.post(shellRequest("cat cert key token"))
	if !strings.Contains(got, "BEGIN CERTIFICATE") || strings.Contains(got, "PRIVATE") || strings.Contains(got, "sesame") {
		t.Error(got)
	}
}

func TestHTTPCancelReachesOnlyItsOwnSession(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "sh")
	var calls sync.WaitGroup
	var marks, sessions []string
	for i := range 2 {
		reply := s.post(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`)
		sessions = append(sessions, "Mcp-Session-Id: "+strings.Fields(reply)[1])
		marks = append(marks, newMark())
		request := shellRequest("sleep " + marks[i])
		session := sessions[i]
		calls.Go(func() { s.post(request, session) })
		eventually(t, "the call starts", func() bool { return isRunning(marks[i]) })
	}
	for i, session := range sessions {
		if !isRunning(marks[i]) {
			t.Error("another session's cancel ended the call")
		}
		s.post(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, session)
		eventually(t, "the call ends", func() bool { return !isRunning(marks[i]) })
	}
	calls.Wait()
}

func TestHTTPDrainsOnTerm(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "--drain-timeout", "4s", "sh")
	mark := newMark()
	finishing := make(chan string, 1)
	endless := make(chan string, 1)
	go func() { finishing <- s.post(shellRequest("timeout 2 sleep " + mark + "1; echo finished")) }()
	go func() { endless <- s.post(shellRequest("sleep " + mark)) }()
	eventually(t, "the calls start", func() bool { return isRunning(mark) && isRunning(mark+"1") })
	must(0, s.cmd.Process.Signal(syscall.SIGTERM))
	if got := <-finishing; !strings.Contains(got, `"stdout":"finished\n"`) {
		t.Error(got)
	}
	<-endless
	if err := s.cmd.Wait(); err != nil || isRunning(mark) {
		t.Errorf("exit: %v; survivor: %v", err, isRunning(mark))
	}
}
