package sandbox

// Find returns the path of a program, as New would with the same Config.Env.
func Find(program string, env []string) (string, error) {
	return newEnvironment(false, env).find(program)
}
