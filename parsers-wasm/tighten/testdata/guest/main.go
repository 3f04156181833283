// Command guest does what a wrong rewrite would break, and prints the results.
package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"strings"
)

func main() {
	search()
	fmt.Println("depth", descend(500))
	fmt.Println("recovered:", catch(func() { fmt.Println(*(*int)(nil)) }))
	fmt.Println("recovered:", catch(func() { fmt.Println(strings.Fields("a b")[descend(2)]) }))
	squares := make(chan *int)
	go func() {
		defer close(squares)
		for i := range 4 {
			squares <- new(i * i)
			runtime.GC()
		}
	}()
	for square := range squares {
		fmt.Println("square", *square)
	}
}

// search uses two letters, so that near matches are common, also just past the end of a text.
func search() {
	random := rand.New(rand.NewPCG(1, 2))
	letters := make([]byte, 300)
	for i := range letters {
		letters[i] = "aaa\xff"[random.IntN(4)]
	}
	piece := func(longest int) []byte { return letters[random.IntN(150):][:random.IntN(longest)] }
	var places []byte
	for i := range 3000 {
		text := piece(150)
		part := piece([]int{4, 12, 70}[i%3])
		letter := "a\xffz"[random.IntN(3)]
		places = append(places, byte(strings.Index(string(text), string(part))),
			byte(strings.IndexByte(string(text), letter)), byte(bytes.IndexByte(text, letter)))
	}
	fmt.Println("places", crc32.ChecksumIEEE(places))
}

// descend makes the stack grow, which leaves every function and resumes it.
func descend(depth int) int {
	var frame [64]int
	for i := range frame {
		frame[i] = depth + i
	}
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + frame[depth%64]%7
}

func catch(run func()) (cause any) {
	defer func() { cause = recover() }()
	run()
	return nil
}
