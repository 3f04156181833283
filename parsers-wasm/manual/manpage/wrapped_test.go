package manpage

import (
	"slices"
	"testing"
)

const printedHead = "NAME\n       kiln - heat\n\n" +
	"SYNOPSIS\n       kiln\n       [--slow-cooling | --no-slow-cooling]\n\nOPTIONS\n"

func TestWrappedTermsAreRead(t *testing.T) {
	want := []string{"heat", "--slow-cooling none: Wait a day.", "--no-slow-cooling none: Wait a day."}
	for _, term := range []string{
		"--slow-cooling    |   --no-slow-cooling    (boolean)\n          ",
		"--slow-cooling    |   --no-slow-cooling\n       (boolean)\n          ",
		"--slow-cooling    |   --no-slow-cooling\n       (boolean) ",
		"--slow-cooling | --no-slow-cooling (bool-\n       ean)\n          ",
		"--slow-cooling | --no-slow-cooling (structure)\n          ",
		"--slow-cooling        |\n       --no-slow-cooling (boolean)\n          ",
		"--slow-cooling    |   --no-slow-cool-\n       ing (boolean)\n          ",
		"--slow-cooling    |   --no-slow-cool\u2010\n       ing (boolean)\n          ",
		"--slow-cooling    |   --no-slow-\n       cooling\n       (boolean)\n          ",
	} {
		got := outline(parse(printedHead + "       " + term + "Wait a day.\n").Command)
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q", term, got)
		}
	}
}

func TestBulletedWordsAreChoices(t *testing.T) {
	for list, want := range map[string][]string{
		"o matt\n\n       o high-gloss\n":                            {"matt", "high-gloss"},
		"Possible values:\n\n       o matt\n\n       o high-gloss\n": {"matt", "high-gloss"},
		"o matt\n\n       o gloss\n\n       o Ask the potter.\n":     nil,
		"Avoid these:\n\n       o lead\n\n       o barium\n":         nil,
	} {
		glaze := parse(printedHead + "       --glaze (string)\n\n       The finish.\n\n       " + list).Command.Options[0]
		if !slices.Equal(glaze.Choices, want) || glaze.Exhaustive || glaze.Description != "The finish." {
			t.Errorf("%q: got %+v", list, glaze)
		}
	}
}
