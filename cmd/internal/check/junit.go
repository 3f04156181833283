package check

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"strings"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
}

// writeJUnit writes the outcomes as one suite of JUnit XML.
func writeJUnit(path, name string, outcomes []outcome) error {
	suite := junitSuite{Name: name, Tests: len(outcomes)}
	_, suite.Failures, suite.Skipped = count(outcomes)
	for _, o := range outcomes {
		c := junitCase{Name: o.Name, Class: cmp.Or(o.Suite, name), Time: fmt.Sprintf("%.3f", o.duration.Seconds())}
		if o.Skip != "" {
			c.Skipped = &junitNote{o.Skip}
		} else if len(o.failures) > 0 {
			c.Failure = &junitNote{strings.Join(o.failures, "\n")}
		}
		suite.Cases = append(suite.Cases, c)
	}
	encoded, err := xml.MarshalIndent(suite, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, encoded), 0o666)
}
