package main

import (
	"encoding/base64"
	"encoding/hex"
)

var base64Decoder = peer{name: "go-base64", version: goVersion, op: "token", compute: decodeToken}

func decodeToken(r request) answer {
	encoding := base64.StdEncoding
	if r.Profile == "adcp-3.0" {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(r.Token)
	if err != nil {
		return reject(err)
	}
	return ok(map[string]string{"hex": hex.EncodeToString(decoded)})
}
