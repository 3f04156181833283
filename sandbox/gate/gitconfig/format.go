package gitconfig

import (
	"fmt"
	"strings"
)

var (
	subsectionQuoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	valueQuoter      = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\b", `\b`)
)

// Format returns a file from which Parse reads the same entries.
func Format(entries []Entry) string {
	var file strings.Builder
	for _, entry := range entries {
		header := entry.Section
		if entry.Subsection != "" {
			header += ` "` + subsectionQuoter.Replace(entry.Subsection) + `"`
		}
		fmt.Fprintf(&file, "[%s]\n\t%s = \"%s\"\n", header, entry.Key, valueQuoter.Replace(entry.Value))
	}
	return file.String()
}
