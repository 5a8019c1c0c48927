package main

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
)

// Errors may quote the whole input.
const maxReasonLength = 300

var goVersion = strings.TrimPrefix(runtime.Version(), "go")

// A peer is a building block with one operation.
type peer struct {
	name, version, op string
	compute           func(request) answer
}

type request struct {
	ID                            json.RawMessage
	Op, Profile, Role, URL, Token string
}

type answer map[string]any

func ok(result map[string]string) answer { return answer{"ok": result} }

func skip(why string) answer { return answer{"skip": why} }

func reject(err error) answer { return answer{"reject": reason(err)} }

func reason(cause any) string { return fmt.Sprintf("%.*s", maxReasonLength, fmt.Sprint(cause)) }

// serve answers requests until its input ends.
func (p peer) serve(input io.Reader, output io.Writer) error {
	// Unbuffered: if the next input hangs, it is the first one unanswered.
	requests, answers := json.NewDecoder(input), json.NewEncoder(output)
	err := answers.Encode(map[string]any{
		"sigdiff":  1,
		"name":     p.name,
		"version":  p.version,
		"kind":     "building-block",
		"ops":      []string{p.op},
		"profiles": []string{"adcp-3.0", "adcp-3.2", "rfc9421"},
		"roles":    []string{"signer"},
	})
	for err == nil {
		var r request
		if err = requests.Decode(&r); err == nil {
			reply := p.answer(r)
			reply["id"] = r.ID
			err = answers.Encode(reply)
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

func (p peer) answer(r request) (reply answer) {
	if r.Op != p.op {
		return skip("operation not offered")
	}
	if r.Role == "verifier" {
		return skip("role not offered")
	}
	defer func() {
		if cause := recover(); cause != nil {
			reply = answer{"crash": reason(cause)}
		}
	}()
	return p.compute(r)
}
