package server

import (
	"context"
	"os"
)

// watchForHangUp has no means here: the first write to a client that is gone stops the server.
func watchForHangUp(context.Context, *os.File, func()) {}
