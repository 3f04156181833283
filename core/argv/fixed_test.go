package argv

import (
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

func after(t *testing.T, model, fixed string) *Table {
	command := commandOf(t, model)
	return New(command).After(Fixed{Args: strings.Fields(fixed), Bare: func() *spec.Command { return command }})
}

func TestFixedArguments(t *testing.T) {
	expectArgv(t, after(t, searcher, "d -delete"), map[string]string{
		`{"maxdepth":1}`:           "-maxdepth 1",
		`{"args":["-print"]}`:      "-print",
		`{"name":"a"}`:             "error: -delete would act before",
		`{"args":["-name","a"]}`:   "error: -delete would act before",
		`{"exec":["x"]}`:           "error: its order with -delete",
		`{"name":[],"maxdepth":1}`: `error: key "name" is empty`,
	})
	expectArgv(t, after(t, searcher, "d -name"), map[string]string{
		`{"args":["a"]}`: "a",
		`{"maxdepth":1}`: `error: leave "-name" open`,
	})
	expectArgv(t, after(t, searcher, "d ( -name a -o -name b )"), map[string]string{`{"delete":true}`: "-delete"})

	withOperands := `{"positionals":[{}],` + lister[1:]
	expectArgv(t, after(t, withOperands, "--exec=rm"), map[string]string{
		`{}`:             "",
		`{"args":["a"]}`: "error: --exec would take its words",
	})
	expectArgv(t, after(t, withOperands, "-qx rm"), map[string]string{`{"q":true}`: "error: -x would take its words"})
	expectArgv(t, after(t, withOperands, "-x"), map[string]string{`{"args":["ls"]}`: "ls"})
	expectArgv(t, after(t, withOperands, "-x rm ;"), map[string]string{`{"args":["a"]}`: "a"})
}

func TestKeysFollowInputs(t *testing.T) {
	const converter = `{"usage":"mix [[input options] -i in]... [output options] out","options":[
		{"names":["-r"],"value":"required"},
		{"names":["-i"],"value":"required","repeat":true,"join":"separate","placeholder":"in"}]}`
	expectArgv(t, New(commandOf(t, converter)), map[string]string{
		`{"r":5,"i":"a","args":["o"]}`:                      "-i a -r 5 o",
		`{"r":5,"args":["-i","a","-c:v","x","-i","b","o"]}`: "-i a -c:v x -i b -r 5 o",
		`{"r":5,"args":["-i","a","o","-i","b","p"]}`:        "-i a -r 5 o -i b p",
		`{"r":5,"args":["-i"]}`:                             "-r 5 -i",
	})
}
