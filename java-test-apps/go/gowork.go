// The native half of testapps.GoWork. The test builds it with -buildmode=c-shared.
package main

import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	goroutines = 200
	rounds     = 50000
)

var nowhere *uint64

//go:noinline
func checksum() (sum uint64) {
	for i := uint64(0); i < rounds; i++ {
		sum = sum*31 + i
	}
	return sum
}

// Go turns the SIGSEGV into a panic only if its own handler still gets the signal.
func recoversFromFault() (recovered bool) {
	defer func() { recovered = recover() != nil }()
	*nowhere = 1
	return false
}

// Computes on the calling thread and on many small stacks, and counts the wrong results.
//
//export Java_testapps_GoWork_countErrors
func Java_testapps_GoWork_countErrors(env, class unsafe.Pointer) int32 {
	expected := checksum()
	var errors int32
	var group sync.WaitGroup
	for i := 0; i < goroutines; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			if checksum() != expected || !recoversFromFault() {
				atomic.AddInt32(&errors, 1)
			}
		}()
	}
	for i := 0; i < goroutines; i++ {
		if checksum() != expected {
			atomic.AddInt32(&errors, 1)
		}
	}
	group.Wait()
	return errors
}

func main() {}
