package denial

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
)

// What programs print, in lower case, when they cannot use the network.
var (
	lookupPhrases = []string{
		"resolve host", "failure in name resolution", "eai_again", "enotfound", "name or service not known",
		"no such host", "unknownhostexception", "translate host name", "dns error", ": lookup ",
	}
	unreachablePhrases = []string{
		"failed to connect", "couldn't connect", "could not connect", "cannot connect", "unable to connect",
		"network is unreachable",
	}
	distrustPhrases = []string{
		"unknown authority", "local issuer certificate", "certificate verification failed", "unknownissuer",
		"unable to verify the first certificate", "pkix path", "is not trusted",
	}
	// connectionPhrases count only beside a denial.
	connectionPhrases = []string{"socket", "connect", "dial ", "urlopen", "/dev/tcp/"}
	// ownLookupPhrases come from clients that look names up themselves, whatever the proxy variables say.
	ownLookupPhrases = []string{"unknownhostexception", "getaddrinfo e", "resolve hostname", "translate host name"}
)

const (
	hostName = `([a-z0-9][a-z0-9_.-]*[a-z0-9])`
	// literal is a host that cannot be mistaken for a file's name.
	literal = `(localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-f:]+\])`
)

// The patterns are for lower-case text.
var (
	listenPattern = text.Pattern(`\b(listen(ing)?|bind(ing)?|server_bind|create_server|` +
		`socketserver|serversocket)\b`)
	urlPattern = text.Pattern(`\b[a-z][a-z0-9+]*://[^\s"'<>(),;]+`)
	// endpointPatterns find a host, and perhaps a port, only where the words around them say what they are.
	endpointPatterns = []func() *regexp.Regexp{
		text.Pattern(literal + `(?:[:/]|['"]?, ?|['")]*,? port )(\d{1,5})\b`),
		text.Pattern(`host='` + hostName + `', port=(\d+)`),
		text.Pattern(`connect to (?:host )?` + hostName + ` port (\d+)`),
		text.Pattern(`(?:resolve host:|resolve hostname|host name|host address|: lookup|unknownhostexception:` +
			`|eai_again|enotfound) ['"‘]?` + hostName + `()`),
	}
)

var defaultPorts = map[string]string{
	"http": "80", "https": "443", "ws": "80", "wss": "443", "ssh": "22", "git": "9418", "ftp": "21",
}

// endpoint is a host and a port. What is not known is zero.
type endpoint struct {
	host string
	port uint16
}

func newEndpoint(host, port string) endpoint {
	number, _ := strconv.ParseUint(port, 10, 16)
	return endpoint{strings.Trim(host, "[]"), uint16(number)}
}

func (e endpoint) String() string {
	if e.host == "" || e.port == 0 {
		return cmp.Or(e.host, "the network")
	}
	return net.JoinHostPort(e.host, strconv.Itoa(int(e.port)))
}

// traceLines is how far above an error a stack trace may name what was being done.
const traceLines = 12

// guessNetwork adds the first listener or connection that a failed run complains of, unless the sandbox saw one.
func (f *Findings) guessNetwork() {
	saw := slices.ContainsFunc(f.Denials, func(denial sandbox.Denial) bool {
		return denial.Rule.GrantsNetwork() || denial.Rule.Kind == sandbox.Listen ||
			denial.Access == sandbox.Connect && denial.Reason != ""
	})
	if saw {
		return
	}
	lines := strings.Split(strings.ToLower(f.run.complaints()), "\n")
	args := strings.ToLower(strings.Join(f.run.Args, " "))
	for i, line := range lines {
		isDenial := mentions(line, denialPhrases)
		around := strings.Join(lines[max(i-traceLines, 0):min(i+traceLines, len(lines))], "\n")
		switch {
		case mentions(line, distrustPhrases) && f.run.Box.Policy.EndsTLS():
			f.notes = append(f.notes, "The sandbox's proxy signs for the hosts of --secret and get:. A program with "+
				"its own list of authorities must use the file that $SSL_CERT_FILE names instead.")
		case mentions(line, lookupPhrases):
			f.addLookup(line, endpointOf(line, args))
		case f.isAboutFile(line):
			continue
		case isDenial && (listenPattern().MatchString(line) || !mentions(line, connectionPhrases[1:]) &&
			listenPattern().MatchString(around+"\n"+args)):
			f.addListener()
		case mentions(line, unreachablePhrases), isDenial && mentions(around+args, connectionPhrases):
			f.addConnection(endpointOf(line, args))
		default:
			continue
		}
		return
	}
}

func isAboutNetwork(line string) bool {
	return len(endpointsIn(line)) > 0 || listenPattern().MatchString(line) || strings.Contains(line, "socket:")
}

// isAboutFile reports whether a denied file accounts for a line.
func (f *Findings) isAboutFile(line string) bool {
	return len(f.spellings) > 0 && !isAboutNetwork(line)
}

func (f *Findings) addListener() {
	if !f.run.Box.Policy.Has(sandbox.Listen) {
		rule := sandbox.Rule{Kind: sandbox.Listen}
		f.Denials = append(f.Denials, sandbox.Denial{Access: sandbox.Accept, Target: "a port to listen on", Rule: rule})
	}
}

func (f *Findings) addConnection(target endpoint) {
	for _, word := range f.argumentWords() {
		if denial, ok := f.advisor.DenialOf(word, advice.Connect); ok && denial.Rule.Kind == sandbox.Socket {
			f.add(word, denial)
			return
		}
	}
	named, _ := sandbox.HostRule(target.host, target.port)
	if target.host != "" && !f.run.Box.Policy.Inspects(named) {
		f.addRules(target, f.advisor.ForHost(target.host, target.port))
	}
}

// addLookup deals with a name that could not be resolved. Under host rules only the proxy can do that.
func (f *Findings) addLookup(line string, target endpoint) {
	reach := f.run.Box.Policy.Reach()
	if reach.All {
		return
	}
	ignoresProxy := reach.Hosts || mentions(line, ownLookupPhrases) && !urlPattern().MatchString(line)
	if !ignoresProxy || target.host == "localhost" {
		f.addRules(target, f.advisor.ForHost(target.host, target.port))
		return
	}
	rule, obsolete, ok := f.advisor.WithoutProxy(target.host, target.port)
	if !ok {
		return
	}
	f.notes = append(f.notes, "The program ignores the proxy variables, so a rule for the host cannot serve it.")
	f.obsolete = obsolete
	f.addRules(target, []sandbox.Rule{rule})
}

func (f *Findings) addRules(target endpoint, rules []sandbox.Rule) {
	for _, rule := range rules {
		f.Denials = append(f.Denials, sandbox.Denial{Access: sandbox.Connect, Target: target.String(), Rule: rule})
	}
}

// endpointOf returns what a line of an error is about. The arguments supply what it leaves out.
func endpointOf(line, args string) endpoint {
	var found endpoint
	for _, next := range slices.Concat(endpointsIn(line), endpointsIn(args)) {
		if found.host == "" || found.port == 0 && next.host == found.host {
			found = next
		}
	}
	return found
}

func endpointsIn(text string) (found []endpoint) {
	for _, word := range urlPattern().FindAllString(text, maxSuspects) {
		if address, err := url.Parse(strings.TrimRight(word, ":.")); err == nil {
			found = append(found, newEndpoint(address.Hostname(), cmp.Or(address.Port(), defaultPorts[address.Scheme])))
		}
	}
	for _, pattern := range endpointPatterns {
		for _, match := range pattern().FindAllStringSubmatch(text, maxSuspects) {
			found = append(found, newEndpoint(match[1], match[2]))
		}
	}
	return slices.DeleteFunc(found, func(e endpoint) bool {
		_, isHost := sandbox.HostRule(e.host, e.port)
		return !isHost || e.port == sandbox.DNSPort
	})
}
