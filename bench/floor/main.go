// Floor is the least that a Go wrapper can do: it replaces itself with the tool whose full path is its first word.
package main

import (
	"os"
	"syscall"
)

func main() {
	panic(syscall.Exec(os.Args[1], os.Args[1:], os.Environ()))
}
