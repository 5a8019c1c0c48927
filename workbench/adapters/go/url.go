package main

import "net/url"

var netURL = peer{name: "go-net-url", version: goVersion, op: "url", compute: parseURL}

func parseURL(r request) answer {
	u, err := url.Parse(r.URL)
	if err != nil {
		return reject(err)
	}
	u.User, u.Fragment = nil, ""
	return ok(map[string]string{"target_uri": u.String(), "authority": u.Host})
}
