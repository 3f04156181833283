// Package fit sizes a result so that no client cuts it again.
package fit

import (
	"sort"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
)

// Room is what the parts of a result may take, as JSON. Codex cuts at 10,000 tokens of 4 bytes, and
// Gemini CLI at 40,000 characters; the difference is for what the protocol and the client put around them.
const Room = 38_000

// Shared stands for the limit on a stream where the user has set none, and the streams share the Room.
// It is a size that nobody asks for, since a bundle may ask for 0.
const Shared = 2<<20 - 3

// Size is the length of some values as a client writes them in JSON.
func Size(values ...any) (size int) {
	for _, value := range values {
		text, _ := plainjson.Text(value, "") // results hold only what JSON can
		size += len(text)
	}
	return size
}

// Nearly is Largest for a size that grows about evenly with the number, and is dear to measure. It stops once
// little of the room is left.
func Nearly(most, room int, size func(int) int) int {
	const slack, guesses = 100, 4
	tooLarge := most
	taken := size(most)
	if taken <= room {
		return most
	}
	fitting := 0
	left := room - size(0)
	for guess := 0; left > slack && tooLarge-fitting > 1; guess++ {
		next := (fitting + tooLarge) / 2
		if guess < guesses {
			next = fitting + max(1, (tooLarge-fitting)*(left-slack/2)/(left+taken-room))
		}
		if measured := size(next); measured <= room {
			fitting = next
			left = room - measured
		} else {
			tooLarge = next
			taken = measured
		}
	}
	return fitting
}

// Largest returns a number up to most that fits, where the next does not. Failing that, it returns 0.
func Largest(most int, fits func(int) bool) int {
	if fits(most) {
		return most
	}
	return sort.Search(most, func(n int) bool { return !fits(n + 1) })
}
