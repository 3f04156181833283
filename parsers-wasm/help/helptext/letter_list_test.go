package helptext_test

import "testing"

func TestLettersBelowProseKeepTheirDescriptions(t *testing.T) {
	const page = `Usage: kiln [-a] [-B] [-d sep] [pot...]
	pot is name=glaze or name@glaze
	-a fires all the pots
	-B leaves the bisque out
	-d parts the names here
`
	options := parse(page).Command.Options
	if len(options) != 3 || options[1].Description != "leaves the bisque out" {
		t.Errorf("%+v", options)
	}
}
