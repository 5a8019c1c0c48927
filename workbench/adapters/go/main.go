// Go's building blocks as sigdiff peers. The one argument is the peer's name.
package main

import (
	"fmt"
	"log"
	"os"
)

func main() {
	peers := []peer{netURL, base64Decoder, idnaLookup}
	var names []string
	for _, p := range peers {
		if len(os.Args) == 2 && os.Args[1] == p.name {
			if err := p.serve(os.Stdin, os.Stdout); err != nil {
				log.Fatal(err)
			}
			return
		}
		names = append(names, p.name)
	}
	fmt.Fprintf(os.Stderr, "usage: %s NAME, where NAME is one of %v\n", os.Args[0], names)
	os.Exit(2)
}
