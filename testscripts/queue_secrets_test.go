//go:build linux

package testscripts

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// loopbackIdentity returns a certificate that is its own root, and its key.
func loopbackIdentity() (certificate, key []byte) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	signed := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
}

func TestTheQueueTakesCredentialsAndStoresNoSecret(t *testing.T) {
	t.Parallel()
	const password, variable = "canary-of-nats-1", "canary-of-env-2"
	dir := t.TempDir()
	file := func(name, content string) string {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return filepath.Join(dir, name)
	}
	certificate, key := loopbackIdentity()
	roots := file("roots", string(certificate))
	identity := file("identity", string(certificate)+string(key))
	login := file("login", "team:"+password+"\n")
	server := startNATS(t, "--user", "team", "--pass", password,
		"--tlsverify", "--tlscert", identity, "--tlskey", identity, "--tlscacert", roots)
	url := "tls://" + server.Address()
	withTLS := []string{"--queue-ca", roots, "--queue-credentials", identity}

	for _, wrong := range []struct {
		args []string
		why  string
	}{
		{append(withTLS, "--queue", "tls://team:wrong-"+password+"@"+server.Address(), "sh"), "Authorization Violation"},
		{[]string{"--queue", url, "--queue-credentials", login, "sh"}, "certificate"},
		{[]string{"--queue", "http://team:" + password + "@" + server.Address(), "sh"}, "takes nats://HOST:PORT"},
		{[]string{"bridge", "--queue", url}, "the bridge cannot use --queue"},
	} {
		said, err := command(t, machine{}, wrong.args...).CombinedOutput()
		if err == nil || !bytes.Contains(said, []byte(wrong.why)) || bytes.Contains(said, []byte(password)) {
			t.Errorf("%s: %s", wrong.args, said)
		}
	}

	start := func(args ...string) *wire.Client {
		options := []string{"--tasks", "--max-tasks", "1", "--no-discovery", "--env", "API_TOKEN", "--cwd", dir}
		cmd := command(t, machine{}, slices.Concat(withTLS, options, args)...)
		cmd.Env = append(cmd.Env, "API_TOKEN="+variable)
		return must(wire.Start(cmd))
	}
	byFile := start("--queue", url, "--queue-credentials", login, "sh")
	blocker := startTask(byFile, "sleep 300")
	queued := startTask(byFile, "echo stored-$API_TOKEN; cat login roots identity; seq 100000; echo $API_TOKEN >&2")
	callTool(byFile, "sh_cancel", byID(blocker))
	ended := awaitEnd(byFile, queued)
	expectText(t, ended, `stored-\[masked:API_TOKEN\]\\n-----BEGIN CERTIFICATE`)
	expectText(t, callTool(byFile, "sh_run", `{"args":["`+variable+`"]}`).Text(), "one of the server's secrets")

	byURL := start("--queue", "tls://team:"+password+"@"+server.Address(), "sh")
	expectText(t, callTool(byURL, "sh_status", byID(queued)).Text(), `"status": "done"`)
	expectText(t, string(must(os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", byURL.Cmd.Process.Pid)))), `tls://x+@`)

	config := file("config.yaml", "queue: tls://team:"+password+"@"+server.Address()+
		"\nservers: [{command: cat, no_discovery: true, sandbox: 'ro:.'}]\n")
	cat := command(t, machine{}, "call", "--config", config, "--tool", "cat", `{"args":["config.yaml","roots"]}`)
	read, _ := cat.CombinedOutput()
	expectText(t, string(read), "config.yaml: Permission denied")
	expectText(t, string(read), "BEGIN CERTIFICATE")

	var stored strings.Builder
	must(0, filepath.WalkDir(filepath.Join(server.Dir, "jetstream"), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // folders have none
		stored.Write(content)
		return nil
	}))
	expectText(t, stored.String(), `stored-\[masked`)
	for _, secret := range []string{password, variable, "PRIVATE KEY"} {
		if strings.Contains(stored.String(), secret) {
			t.Error("NATS holds", secret)
		}
	}
}

func TestARecordOfAnotherVersionIsLeftAloneAndStreamsAreBounded(t *testing.T) {
	t.Parallel()
	server := startNATS(t)
	client := startReplica(t, server, "sh")
	conn := must(nats.Connect(server.URL()))
	defer conn.Close()
	js := must(jetstream.New(conn))
	id := uuid.NewString()
	must(js.Publish(t.Context(), "cli2mcp.tasks."+id, []byte(`{"version":2,"owner":{"group":"sh_run"},"summary":7}`)))
	must(js.Publish(t.Context(), "cli2mcp.tasks.garbled", []byte(`{"version":1,"place":[`)))
	expectText(t, callTool(client, "sh_status", byID(id)).Text(), "of version 2, and this replica reads version 1")
	expectText(t, callTool(client, "sh_list", "{}").Text(), `"tasks": \[\]`)
	expectText(t, callTool(client, "sh_list", `{"cursor":"x"}`).Text(), "not one that this list gave")
	count := 0
	for stream := range js.ListStreams(t.Context()).Info() {
		count++
		if limits := stream.Config; limits.MaxAge <= 0 || limits.MaxBytes <= 0 || limits.MaxMsgs <= 0 {
			t.Errorf("%+v", limits)
		}
	}
	if count == 0 {
		t.Error("there are no streams")
	}

	must(0, js.DeleteStream(t.Context(), "CLI2MCP_TASKS"))
	eventually(t, "the stream is made anew", func() bool { return !callTool(client, "sh_list", "{}").IsError })
	expectText(t, awaitEnd(client, startTask(client, "true")), `"status": "done"`)
}

func TestATaskThatHoldsAWithheldValueIsRefused(t *testing.T) {
	t.Parallel()
	cmd := command(t, machine{}, "--queue", startNATS(t).URL(), "--tasks", "--secret", "KEY@example.com", "echo")
	cmd.Env = append(cmd.Env, "KEY=canary-of-the-proxy")
	client := must(wire.Start(cmd))
	expectText(t, callTool(client, "echo_run", `{"args":["canary-of-the-proxy"]}`).Text(), "one of the server's secrets")
	expectText(t, callTool(client, "echo_run", `{"args":["other"]}`).Text(), `"task_id"`)
}
