package box

import (
	"os"
	"strconv"
	"strings"
)

// eraseVariable blanks a variable's value in /proc/self/environ, which shows the block that the process
// was started with. Confined calls cannot read that anyway, so a failure is passed over.
func eraseVariable(key string) {
	const startField = 47 // env_start, counted from after the command's name
	block, _ := os.ReadFile("/proc/self/environ")
	stat, _ := os.ReadFile("/proc/self/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startField {
		return
	}
	address, _ := strconv.ParseInt(fields[startField], 10, 64)
	memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer memory.Close()
	for pair := range strings.SplitSeq(string(block), "\x00") {
		if value, found := strings.CutPrefix(pair, key+"="); found && address != 0 {
			_, _ = memory.WriteAt(make([]byte, len(value)), address+int64(len(key)+1))
		}
		address += int64(len(pair) + 1)
	}
}
