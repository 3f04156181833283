package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// assertion returns "" if it holds of a call of tool.
type assertion struct {
	tool  string
	check func(result tool.Result, report tool.Report) (failure string)
}

var (
	assertionTypes = []string{"cli_exit_code_equals", "cli_stdout_contains", "cli_stdout_regex", "cli_stderr_contains", "cli_denied"}
	assertionKeys  = []string{"type", "tool", "value", "expected", "pattern"}
)

func unless(holds bool, format string, args ...any) string {
	if holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func readAssertion(file *config.File, node *yamltree.Node) (a assertion, err error) {
	for _, pair := range node.Pairs {
		if !slices.Contains(assertionKeys, pair.Key) {
			return a, config.UnknownKey(pair, assertionKeys)
		}
	}
	kind := node.Get("type").String()
	value, err := file.Expand(cmp.Or(node.Get("value").String(), node.Get("pattern").String(), node.Get("expected").String()))
	a.tool = node.Get("tool").String()
	switch {
	case err != nil:
	case kind == "cli_denied":
		a.check = func(result tool.Result, _ tool.Report) string {
			return unless(result.Denied && result.IsError, "the call was not denied: %.300q", result.Text)
		}
	case kind == "cli_exit_code_equals":
		var want int
		want, err = strconv.Atoi(cmp.Or(value, "0"))
		a.check = func(result tool.Result, report tool.Report) string {
			return unless(report.ExitCode == want, "the exit code is %d, not %d: %.300q", report.ExitCode, want, result.Text)
		}
	case !slices.Contains(assertionTypes, kind):
		err = fmt.Errorf("unknown assertion type %q; the nearest is %q", kind, text.Nearest(kind, assertionTypes))
	case value == "":
		err = fmt.Errorf("%s needs a value or a pattern, or it could not fail", kind)
	case kind == "cli_stdout_regex":
		var pattern *regexp.Regexp
		pattern, err = regexp.Compile(value)
		a.check = func(_ tool.Result, report tool.Report) string {
			return unless(pattern.MatchString(report.Stdout), "stdout does not match %q: %.300q", value, report.Stdout)
		}
	default:
		a.check = func(_ tool.Result, report tool.Report) string {
			stream, content := "stdout", report.Stdout
			if kind == "cli_stderr_contains" {
				stream, content = "stderr", report.Stderr
			}
			return unless(strings.Contains(content, value), "%s does not contain %q: %.300q", stream, value, content)
		}
	}
	if err != nil {
		return a, &yamltree.Error{Line: node.Line, Err: err}
	}
	return a, nil
}
