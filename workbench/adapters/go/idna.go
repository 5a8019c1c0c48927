package main

import (
	"regexp"

	"golang.org/x/net/idna"
)

// Set by the linker, because a GOPATH build records no module versions.
var xNetVersion = "unknown"

var idnaLookup = peer{
	name:    "go-idna",
	version: xNetVersion + "+unicode" + idna.UnicodeVersion,
	op:      "url",
	compute: hostToASCII,
}

// The authority is a name alone, and nothing else in the URL can get it rejected.
var nameInPlainURL = regexp.MustCompile(`^https?://([^/?#@:\[\]\\]+)(?:[/?][\w/?=&.~-]*)?$`)

func hostToASCII(r request) answer {
	match := nameInPlainURL.FindStringSubmatch(r.URL)
	if match == nil {
		return skip("not a host name alone in a plain URL")
	}
	authority, err := idna.Lookup.ToASCII(match[1])
	if err != nil {
		return reject(err)
	}
	return ok(map[string]string{"authority": authority})
}
