package helptext_test

import "testing"

func TestAParagraphForEachSubcommandGivesTheProgramNoFlags(t *testing.T) {
	const page = `Tool for firing pots

 kiln fire [--slow]
           <pot>
     Heat a pot until it is done

 kiln load [--top] <pot>
     Put a pot on a shelf

 kiln cool <pot>
     Let a pot cool down
`
	command := parse(page).Command
	if len(command.Options) != 0 || len(command.Subcommands) != 3 {
		t.Errorf("%+v", command)
	}
}
