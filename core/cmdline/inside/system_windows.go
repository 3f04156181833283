package inside

import "errors"

var errNoRedirection = errors.New("redirections are not served on this system; use stdin, and the program's own flags")

func duplicate(int, int) error { return errNoRedirection }

func become(string, []string) error { return errNoRedirection }
