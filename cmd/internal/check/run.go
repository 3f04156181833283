package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// outcome is what became of one test: it passed if it has neither failures nor a reason to Skip.
type outcome struct {
	config.Test
	failures []string
	duration time.Duration
}

// run makes a test's calls in order. A test with no assertion passes if they all succeed.
func run(ctx context.Context, test config.Test, tools []tool.Tool) (o outcome) {
	o.Test = test
	if test.Skip != "" {
		return o
	}
	started := time.Now()
	defer func() { o.duration = time.Since(started) }()
	var results []call.Result
	for _, step := range test.Calls {
		found, err := tool.Find(tools, cmp.Or(step.Tool, tools[0].Name))
		if err != nil && step.MayBeForeign {
			o.Skip = "its tool " + step.Tool + " belongs to another kind of server"
			return o
		}
		if err != nil {
			o.failures = append(o.failures, err.Error())
			return o
		}
		result := found.Call(ctx, tool.Request{Arguments: step.Arguments})
		if result.IsError && len(test.Assertions) == 0 {
			o.failures = append(o.failures, fmt.Sprintf("the call failed: %.300q", result.Text))
		}
		results = append(results, result)
	}
	for _, assertion := range test.Assertions {
		index := slices.IndexFunc(test.Calls, func(step config.Call) bool { return step.Tool == assertion.Tool })
		if failure := judge(assertion, results[max(index, 0)]); failure != "" {
			o.failures = append(o.failures, failure)
		}
	}
	return o
}

// judge says how a result fails an assertion, or returns "".
func judge(a config.Assertion, result call.Result) string {
	report := reportOf(result)
	switch {
	case a.Type == config.Denied && (!result.Denied || !result.IsError):
		return fmt.Sprintf("the call was not denied: %.300q", result.Text)
	case a.Type == config.ExitCodeEquals && report.ExitCode != a.ExitCode:
		return fmt.Sprintf("the exit code is %d, not %d: %.300q", report.ExitCode, a.ExitCode, result.Text)
	case a.Type == config.StdoutMatches && !a.Pattern.MatchString(report.Stdout):
		return fmt.Sprintf("stdout does not match %q: %.300q", a.Pattern, report.Stdout)
	case a.Type == config.StdoutContains && !strings.Contains(report.Stdout, a.Text):
		return fmt.Sprintf("stdout does not contain %q: %.300q", a.Text, report.Stdout)
	case a.Type == config.StderrContains && !strings.Contains(report.Stderr, a.Text):
		return fmt.Sprintf("stderr does not contain %q: %.300q", a.Text, report.Stderr)
	}
	return ""
}

// reportOf gives a result for which no program ran the shape of one for which it did.
func reportOf(result call.Result) call.Report {
	if report, ran := result.Structured.(*call.Report); ran {
		return *report
	}
	if result.IsError {
		return call.Report{ExitCode: -1, Stderr: result.Text}
	}
	return call.Report{Stdout: result.Text}
}
