package tool

const (
	// valueWeight is about what a JSON value takes once it is decoded, as an argument and in the copies of an argv.
	valueWeight = 128
	// maxWeight lets the heaviest request in, when little else is held, to be served or refused for what it is.
	maxWeight = 56 << 20
)

// Weight estimates the memory that JSON text takes while it is in use. A list of short strings takes many
// times its length.
func Weight(text []byte) int {
	weight := len(text)
	inString := false
	for i := 0; i < len(text) && weight < maxWeight; i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case b == '"':
			inString = !inString
		case b == ',' && !inString:
			weight += valueWeight
		}
	}
	return min(weight, maxWeight)
}
