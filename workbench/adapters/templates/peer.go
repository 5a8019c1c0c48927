// A sigdiff peer. Edit compute, then run:  sigdiff diff --peer-cmd 'go run peer.go'
// Standard output carries the protocol, so log to os.Stderr.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"runtime/debug"
)

type object = map[string]any

var hello = object{
	"sigdiff":  1,
	"name":     "my-sdk",
	"version":  "0.1.0",
	"ops":      []string{"url"},
	"profiles": []string{"adcp-3.0"},
	"roles":    []string{"signer"},
}

type request struct {
	ID                            json.RawMessage
	Op, Profile, Role, URL, Token string
	SignatureParams               string `json:"signature_params"`
	Message                       struct {
		Method, URL string
		Status      int         // of a response
		Headers     [][2]string // each rune of a value is one byte
	}
}

// compute returns an error to refuse the input. A panic is a crash.
func compute(r request) (object, error) {
	if r.Op == "url" {
		// CALL YOUR CODE HERE, in place of Go's URL parser.
		u, err := url.Parse(r.URL)
		if err != nil {
			return nil, err
		}
		u.User, u.Fragment = nil, ""
		return object{"ok": object{"target_uri": u.String(), "authority": u.Host}}, nil
	}
	// To test more, add the operation to hello's "ops" and answer it:
	//   "token": object{"ok": object{"hex": hex.EncodeToString(decode(r.Token))}}
	//   "base":  object{"ok": object{"base": signatureBase(r.Message, r.SignatureParams)}}
	return object{"skip": "not implemented"}, nil
}

func answer(r request) (reply object) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = object{"crash": fmt.Sprint(cause), "trace": string(debug.Stack())}
		}
	}()
	reply, err := compute(r)
	if err != nil {
		return object{"reject": err.Error()}
	}
	return reply
}

func send(line object) {
	if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
		log.Fatal(err)
	}
}

func main() {
	send(hello)
	requests := json.NewDecoder(os.Stdin)
	for {
		var r request
		if err := requests.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		reply := answer(r)
		reply["id"] = r.ID
		send(reply)
	}
}
