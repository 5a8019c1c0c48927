// A sigdiff peer for an RFC 9421 library. It runs as it is, on a small signer of its own:
//
//	sigdiff diff --peer-cmd 'go run sign.go'
//
// Put your library in sign and verify. Standard output carries the protocol, so log to os.Stderr.
package main

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"os"
	"regexp"
	"runtime/debug"
	"sort"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

var hello = object{
	"sigdiff":    1,
	"name":       "my-library",
	"version":    "0.1.0",
	"ops":        []string{"sign", "verify"},
	"profiles":   []string{"rfc9421"},
	"algorithms": []string{"ed25519"},
}

type message struct {
	Method, URL, Body string
	Headers           [][2]string // each rune of a value is one byte
	// Set only where this is more than a plain request.
	Status, Target, Trailers any
}

type request struct {
	ID         json.RawMessage
	Op, Label  string
	Message    message
	Components []struct {
		Name   string
		Params object
	}
	Params object // each a string, a json.Number or true
	Key    struct {
		ID, Alg, PEM string
		JWK          object
	}
}

// skip is the error for what your library cannot be given. Counted, and never a finding.
// Any other error is a deliberate refusal, and a panic is a crash.
type skip string

func (why skip) Error() string { return string(why) }

// sign returns the fields that signing adds or replaces. Components, Params and Label are wishes.
func sign(r request) ([][2]string, error) {
	// CALL YOUR SIGNER HERE, in place of this line.
	return smallSign(r)
}

// verify returns nil if the message's signature is good. Keep one store of nonces for all calls.
func verify(r request) error {
	// CALL YOUR VERIFIER HERE, in place of this line.
	return smallVerify(r)
}

// The small signer: delete from here to "The protocol" once your library is in. It skips whatever
// is valid but not written in its plainest form.

const policyJSON = `{"bytes": "rfc9421", "rules": []}`

// In a rule and a signature, components and the values of parameters are as they are written.
type rule struct {
	Rule, Name string
	Any, If    []string
	Limit      int64
}

type signature struct {
	label, base string
	ids         []string
	params      map[string]string
}

var policy = func() (parsed struct {
	Bytes string
	Rules []rule
}) {
	must(0, json.Unmarshal([]byte(policyJSON), &parsed))
	return parsed
}()

var isAdCP, seen = policy.Bytes != "rfc9421", map[string]bool{}

// RFC 8941: first all that a dictionary may be, then the plain forms.
const (
	sfKey    = `[a-z*][a-z0-9_.*-]*`
	sfString = `"(?:[ !#-\[\]-~]|\\["\\])*"`
	sfToken  = `[A-Za-z*][\w!#$%&'*+.^|~:/\x60-]*`
	sfBare   = `(?:-?\d{1,12}\.\d{1,3}|-?\d{1,15}|` + sfString + `|` + sfToken + `|:[\w+/=-]*:|\?[01])`
	sfParams = `(?:; *` + sfKey + `(?:=` + sfBare + `)?)*`
	sfList   = `\( *(?:` + sfBare + sfParams + `(?: +` + sfBare + sfParams + `)* *)?\)`
	sfMember = `(` + sfKey + `)(?:=(` + sfBare + `|` + sfList + `))?(` + sfParams + `)`

	plainParam     = `;(` + sfKey + `)(?:=(0|-?[1-9]\d{0,14}|` + sfString + `))?`
	plainComponent = `"([^" \\]*)"(?:;(key|name)="([\w.*-]+)")?`
	plainInput     = `^\((?:` + plainComponent + `(?: ` + plainComponent + `)*)?\)(?:` + plainParam + `)*$`
	mistyped       = `^;((created|expires)(="|$)|(nonce|alg|keyid|tag)(=[^"]|$))`
	plainURL       = `^(https?)://((?:[a-z0-9]+(?:-[a-z0-9]+)*\.)*[a-z]+(:[1-9]\d{0,3})?)` +
		`(/(?:[\w.~!$&'()*+,;=:@/-]|%[0-9A-F]{2})*)(\?[\w.~!$&'()*+,;=:@/?%-]*)?$`
	// What AdCP rewrites in a path: a dot segment, and the escape of an unreserved character.
	notCanonical = `/\.\.?(/|$)|%(2[DE]|3\d|[46][1-9A-F]|[57][\dA]|5F|7E)`
)

func smallSign(r request) (added [][2]string, err error) {
	defer catch(&err)
	m, label := r.Message, r.Label
	if label == "" {
		label = "sig1"
	}
	var ids []string
	for _, component := range r.Components {
		ids = append(ids, `"`+component.Name+`"`+written(component.Params))
	}
	if contains(ids, `"content-digest"`) && !(m.has("content-digest") && m.digestIsTrue()) {
		name := "sha-256"
		for _, rule := range policy.Rules {
			if rule.Rule == "digests" {
				name = rule.Any[0]
			}
		}
		added = [][2]string{{"content-digest", name + "=" + token(m.digest(name))}}
		m.Headers = [][2]string{added[0]}
		for _, line := range r.Message.Headers {
			if !strings.EqualFold(line[0], "content-digest") {
				m.Headers = append(m.Headers, line)
			}
		}
	}
	if m.has("signature-input") {
		labels, _ := m.members("signature-input")
		skipIf(contains(labels, label), "the label is taken")
	}
	input := "(" + strings.Join(ids, " ") + ")" + written(r.Params)
	signed := token(signatureOf(r, m.signature(label, input).base))
	for _, field := range [][2]string{{"signature-input", input}, {"signature", signed}} {
		members := append(m.lines(field[0]), label+"="+field[1])
		added = append(added, [2]string{field[0], strings.Join(members, ", ")})
	}
	return added, nil
}

func smallVerify(r request) (err error) {
	defer catch(&err)
	m := r.Message
	labels, inputs := m.members("signature-input")
	_, signatures := m.members("signature")
	label := ourLabel(r, labels, inputs)
	isPaired := len(inputs) == len(signatures)
	for _, other := range labels {
		isPaired = isPaired && signatures[other] != ""
	}
	rejectIf(!isPaired && !isAdCP || inputs[label] == "" || signatures[label] == "", "a label is not in both fields")
	s, limits := m.signature(label, inputs[label]), map[string]int64{}
	for _, rule := range policy.Rules {
		if rule.applies(m, s) {
			rejectIf(!rule.holds(r, s), fmt.Sprint("the profile has the rule ", rule))
			limits[rule.Rule] = rule.Limit
		}
	}
	alg, hasAlg := s.params["alg"]
	rejectIf(hasAlg && alg != `"`+r.Key.Alg+`"`, "alg is not the key's")
	rejectIf(!isTimely(s, limits), "a time is out of range")
	coversDigest := strings.Contains(strings.Join(s.ids, " "), `"content-digest"`)
	rejectIf(coversDigest && !m.digestIsTrue(), "the digest is not the body's")
	rejectIf(!isSignature(r, bytesOf(signatures[label]), s.base), "not verified")
	if _, refusesReplay := limits["no_replay"]; refusesReplay {
		mark := valueOr(s.params, "nonce", s.base)
		rejectIf(seen[mark], "it has come before")
		seen[mark] = true
	}
	return nil
}

func ourLabel(r request, labels []string, inputs map[string]string) string {
	if r.Label != "" {
		return r.Label
	}
	if contains(labels, "sig1") {
		labels = append([]string{"sig1"}, labels...)
	}
	for _, label := range labels {
		if strings.Contains(inputs[label], `;keyid="`+r.Key.ID+`"`) {
			return label
		}
	}
	for _, label := range labels {
		if !strings.Contains(inputs[label], ";keyid=") {
			return label
		}
	}
	return labels[0]
}

// The profile's rules.

func (rule rule) applies(m message, s signature) bool {
	if rule.If == nil {
		return true
	}
	switch values := rule.If[1:]; rule.If[0] {
	case "body":
		return m.Body != ""
	case "query":
		return matches(`^[^#]*\?`, m.URL)
	case "field":
		return m.has(values[0])
	case "method":
		return contains(values, m.Method)
	case "tag":
		return s.params["tag"] == values[0]
	case "param":
		_, given := s.params[values[0]]
		return given
	case "no_param":
		_, given := s.params[values[0]]
		return !given
	case "several_signatures":
		labels, _ := m.members("signature-input")
		return len(labels) > 1
	}
	return true
}

func (rule rule) holds(r request, s signature) bool {
	m, isCovered := r.Message, false
	var values []string
	for _, value := range rule.Any {
		value = strings.ReplaceAll(value, "{label}", s.label)
		values = append(values, value)
		// A whole field covers each of its members.
		whole, _, _ := strings.Cut(value, ";key=")
		isCovered = isCovered || contains(s.ids, value) || contains(s.ids, whole)
	}
	value, given := s.params[rule.Name]
	switch rule.Rule {
	case "cover":
		return isCovered
	case "never_cover":
		return !isCovered
	case "param":
		return given && (values == nil || contains(values, value))
	case "no_param":
		return !given
	case "nonce_bytes":
		nonce := s.params["nonce"]
		return nonce == "" || matches(`^"[\w-]*"$`, nonce) && int64(len(nonce)-2)*3/4 >= rule.Limit
	case "field":
		return m.has(rule.Name)
	case "dictionary":
		return !m.has(rule.Name) || !matches(`^"`, m.field(rule.Name))
	case "url_member":
		if !m.has(rule.Name) {
			return true
		}
		url := m.field(rule.Name)
		if !matches(`^"`, url) {
			_, members := m.members(rule.Name)
			url = members[values[0]]
		}
		return matches(`(?i)^"https://`, url)
	case "label":
		return contains(values, s.label)
	case "thumbprint":
		return contains([]string{"", `"` + thumbprint(r.Key.JWK) + `"`}, s.params["keyid"])
	case "max_signatures":
		labels, _ := m.members("signature-input")
		return int64(len(labels)) <= rule.Limit
	case "algorithms":
		return contains(values, r.Key.Alg)
	case "digests":
		if !m.has("content-digest") {
			return true
		}
		names, _ := m.members("content-digest")
		return contains(names, values...)
	}
	return true
}

func isTimely(s signature, limits map[string]int64) bool {
	const never = 1e15
	now, times := time.Now().Unix(), map[string]int64{}
	for _, name := range []string{"created", "expires"} {
		if text, given := s.params[name]; given {
			times[name] = must(strconv.ParseInt(text, 10, 64))
		}
	}
	created, expires, age := valueOr(times, "created", now), valueOr(times, "expires", never), int64(never)
	if expires == never {
		age = 300 // Where nothing else ends a signature, five minutes do.
	}
	lives := expires-created >= limits["min_lifetime"] && expires-created <= valueOr(limits, "max_lifetime", never)
	return created >= 0 && created >= now-limits["skew"]-valueOr(limits, "max_age", age) &&
		created <= now+valueOr(limits, "skew", 60) && expires >= now-limits["skew"] && (len(times) < 2 || lives)
}

// The signature base: RFC 9421 2.5.

func (m message) signature(label, input string) signature {
	rejectIf(matches(`^[^(]|^\(("[^"\\]*" )*[^" )]`, input), "not a list of strings")
	skipIf(!matches(plainInput, input), "parameters that are not in their plain form")
	s := signature{label: label, params: map[string]string{}}
	list := pattern(`^\((?:` + plainComponent + ` ?)*\)`).FindString(input)
	for _, pair := range pattern(plainParam).FindAllStringSubmatch(input[len(list):], -1) {
		_, isRepeated := s.params[pair[1]]
		skipIf(isRepeated, "a repeated parameter")
		s.params[pair[1]] = pair[2]
	}
	for _, pair := range pattern(plainParam).FindAllString(input[len(list):], -1) {
		rejectIf(matches(mistyped, pair), "a parameter's type is wrong")
	}
	for _, id := range pattern(plainComponent).FindAllStringSubmatch(list, -1) {
		rejectIf(contains(s.ids, id[0]), "a component is covered twice")
		s.ids = append(s.ids, id[0])
		s.base += id[0] + ": " + m.value(id[1], id[2], id[3]) + "\n"
	}
	s.base += `"@signature-params": ` + input
	return s
}

func (m message) value(name, param, argument string) string {
	if name == "@query-param" && param == "name" {
		query := m.derived("@query")[1:]
		skipIf(matches(`[^\w.*=&-]`, query), "a query to encode again")
		var values []string
		for _, pair := range strings.Split(query, "&") {
			if key, value, _ := strings.Cut(pair, "="); key == argument {
				values = append(values, strings.ReplaceAll(value, "=", "%3D"))
			}
		}
		rejectIf(len(values) != 1, "not one such query parameter")
		return values[0]
	}
	isDerived := strings.HasPrefix(name, "@")
	rejectIf(param == "name" || param != "" && isDerived, "a component's parameter does not apply")
	if param == "key" {
		_, members := m.members(name)
		rejectIf(members[argument] == "", "no such member")
		skipIf(!matches(`^`+sfString+`(?:`+plainParam+`)?$`, members[argument]), "a member that is not a plain string")
		return members[argument]
	}
	if isDerived {
		return m.derived(name)
	}
	skipIf(isAdCP && name == "content-type" && strings.Contains(m.field(name), ","), "perhaps several types")
	return m.field(name)
}

func (m message) derived(name string) string {
	url, method := pattern(plainURL).FindStringSubmatch(m.URL), m.Method
	skipIf(url == nil || url[1]+url[3] == "https:443" || url[1]+url[3] == "http:80", "a URL to normalize")
	skipIf(!matches(`^[\w-]+$`, method), "an unusual method")
	if isAdCP {
		method = strings.ToUpper(method)
		skipIf(matches(notCanonical, url[4]), "a URL to canonicalize")
		for _, host := range append(m.lines("host"), m.lines(":authority")...) {
			skipIf(host != url[2], "a Host to canonicalize")
		}
	}
	skipIf(name == "@request-target" && strings.EqualFold(method, "CONNECT"), "a target in authority form")
	value, known := map[string]string{
		"@method":         method,
		"@target-uri":     m.URL,
		"@scheme":         url[1],
		"@authority":      url[2],
		"@path":           url[4],
		"@query":          "?" + strings.TrimPrefix(url[5], "?"),
		"@request-target": url[4] + url[5],
	}[name]
	rejectIf(!known, "a request has no "+name)
	return value
}

// Fields.

func (m message) lines(name string) (lines []string) {
	for _, line := range m.Headers {
		if strings.ToLower(line[0]) == name {
			lines = append(lines, strings.Trim(line[1], " \t"))
		}
	}
	return lines
}

func (m message) has(name string) bool { return m.lines(name) != nil }

func (m message) field(name string) string {
	rejectIf(!m.has(name) || matches(`[^\w!#$%&'*+.^|~\x60-]`, name), "no "+name+" field")
	value := strings.Join(m.lines(name), ", ")
	skipIf(matches(`[^\t -~]`, value), "a value that is not plain ASCII")
	return value
}

// members returns a dictionary field's keys in order, and its members as they are written.
func (m message) members(name string) (keys []string, members map[string]string) {
	value, members := m.field(name), map[string]string{}
	rejectIf(!matches(`^`+sfMember+`(?:[ \t]*,[ \t]*`+sfMember+`)*$`, value), name+" is empty or malformed")
	for _, member := range pattern(sfMember).FindAllStringSubmatch(value, -1) {
		skipIf(contains(keys, member[1]), "a repeated member")
		if member[2] == "" {
			member[2] = "?1"
		}
		keys, members[member[1]] = append(keys, member[1]), member[2]+member[3]
	}
	return keys, members
}

func written(params object) string {
	var pairs []string
	for name, value := range params {
		switch value := value.(type) {
		case string:
			name += "=" + strconv.QuoteToASCII(value)
		case json.Number:
			name += "=" + value.String()
		}
		pairs = append(pairs, ";"+name)
	}
	sort.Strings(pairs)
	return strings.Join(pairs, "")
}

func token(data []byte) string {
	if policy.Bytes == "adcp-3.0" {
		return ":" + base64.RawURLEncoding.EncodeToString(data) + ":"
	}
	return ":" + base64.StdEncoding.EncodeToString(data) + ":"
}

func bytesOf(member string) []byte {
	const symbol = `[A-Za-z0-9+/]`
	encoding := base64.RawStdEncoding
	if !matches(`^:(`+symbol+`{4})*(`+symbol+`{2}=?=?|`+symbol+`{3}=?)?:(;|$)`, member) {
		isURLSafe := matches(`^:([\w-]{4})*([\w-]{2,3})?:(;|$)`, member)
		rejectIf(policy.Bytes != "adcp-3.0" || !isURLSafe, "not a byte sequence")
		encoding = base64.RawURLEncoding
	}
	return must(encoding.DecodeString(strings.TrimRight(strings.Split(member, ":")[1], "=")))
}

// Cryptography.

func (m message) digest(name string) []byte {
	short, long := sha256.Sum256([]byte(m.Body)), sha512.Sum512([]byte(m.Body))
	return map[string][]byte{"sha-256": short[:], "sha-512": long[:]}[name]
}

func (m message) digestIsTrue() bool {
	names, members := m.members("content-digest")
	for _, name := range names {
		if digest := m.digest(name); digest != nil && !bytes.Equal(digest, bytesOf(members[name])) {
			return false
		}
	}
	return contains(names, "sha-256", "sha-512")
}

// thumbprint follows RFC 7638.
func thumbprint(jwk object) string {
	kept := object{}
	for name, value := range jwk {
		if contains([]string{"crv", "e", "k", "kty", "n", "x", "y"}, name) {
			kept[name] = value
		}
	}
	digest := sha256.Sum256(must(json.Marshal(kept)))
	return base64.RawURLEncoding.EncodeToString(digest[:])
}

var pss = &rsa.PSSOptions{SaltLength: 64}

// signatureOf and isSignature follow RFC 9421 3.3.
func signatureOf(r request, base string) []byte {
	block, _ := pem.Decode([]byte(r.Key.PEM))
	if block == nil {
		mac := hmac.New(sha256.New, must(base64.RawURLEncoding.DecodeString(r.Key.JWK["k"].(string))))
		mac.Write([]byte(base))
		return mac.Sum(nil)
	}
	hash, digest := hashed(r.Key.Alg, base)
	switch key := must(x509.ParsePKCS8PrivateKey(block.Bytes)).(type) {
	case *ecdsa.PrivateKey:
		first, second, err := ecdsa.Sign(rand.Reader, key, digest)
		halves := make([]byte, 2*hash.Size())
		must(first, err).FillBytes(halves[:hash.Size()])
		second.FillBytes(halves[hash.Size():])
		return halves
	case *rsa.PrivateKey:
		if r.Key.Alg == "rsa-pss-sha512" {
			return must(rsa.SignPSS(rand.Reader, key, hash, digest, pss))
		}
		return must(rsa.SignPKCS1v15(nil, key, hash, digest))
	default:
		return ed25519.Sign(key.(ed25519.PrivateKey), []byte(base))
	}
}

func isSignature(r request, signed []byte, base string) bool {
	block, _ := pem.Decode([]byte(r.Key.PEM))
	if block == nil {
		return hmac.Equal(signatureOf(r, base), signed)
	}
	hash, digest := hashed(r.Key.Alg, base)
	switch key := must(x509.ParsePKIXPublicKey(block.Bytes)).(type) {
	case *ecdsa.PublicKey:
		first, second := new(big.Int).SetBytes(signed[:len(signed)/2]), new(big.Int).SetBytes(signed[len(signed)/2:])
		return len(signed) == 2*hash.Size() && ecdsa.Verify(key, digest, first, second)
	case *rsa.PublicKey:
		if r.Key.Alg == "rsa-pss-sha512" {
			return rsa.VerifyPSS(key, hash, digest, signed, pss) == nil
		}
		return rsa.VerifyPKCS1v15(key, hash, digest, signed) == nil
	default:
		return ed25519.Verify(key.(ed25519.PublicKey), []byte(base), signed)
	}
}

// hashed takes the hash that ends the algorithm's name. Ed25519 needs none.
func hashed(alg, base string) (crypto.Hash, []byte) {
	hash := valueOr(map[string]crypto.Hash{"384": crypto.SHA384, "512": crypto.SHA512}, alg[len(alg)-3:], crypto.SHA256)
	hasher := hash.New()
	hasher.Write([]byte(base))
	return hash, hasher.Sum(nil)
}

// Small tools. A refusal or a skip unwinds to catch, which returns it.

type stop struct{ error }

func rejectIf(holds bool, why string) {
	if holds {
		panic(stop{errors.New(why)})
	}
}

func skipIf(holds bool, why string) {
	if holds {
		panic(stop{skip(why)})
	}
}

func catch(err *error) {
	cause := recover()
	if stopped, isStop := cause.(stop); isStop {
		*err = stopped.error
	} else if cause != nil {
		panic(cause)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func valueOr[T any](values map[string]T, key string, otherwise T) T {
	if value, given := values[key]; given {
		return value
	}
	return otherwise
}

// contains tells whether all has any of wanted.
func contains(all []string, wanted ...string) bool {
	for _, one := range all {
		for _, other := range wanted {
			if one == other {
				return true
			}
		}
	}
	return false
}

var compiled = map[string]*regexp.Regexp{}

func pattern(text string) *regexp.Regexp {
	if compiled[text] == nil {
		compiled[text] = regexp.MustCompile(text)
	}
	return compiled[text]
}

func matches(expression, text string) bool { return pattern(expression).MatchString(text) }

// The protocol.

func answer(r request) (reply object) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = object{"crash": fmt.Sprint(cause), "trace": string(debug.Stack())}
		}
	}()
	var err error
	ok := object{}
	if m := r.Message; m.Status != nil || m.Target != nil || m.Trailers != nil {
		err = skip("not a plain request")
	} else if r.Op == "sign" {
		ok["headers"], err = sign(r)
	} else {
		ok["verified"], err = true, verify(r)
	}
	if errors.As(err, new(skip)) {
		return object{"skip": err.Error()}
	} else if err != nil {
		return object{"reject": err.Error()}
	}
	return object{"ok": ok}
}

func main() {
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	requests.UseNumber()
	for line := hello; ; {
		if err := answers.Encode(line); err != nil {
			log.Fatal(err)
		}
		var r request
		if err := requests.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		line = answer(r)
		line["id"] = r.ID
	}
}
