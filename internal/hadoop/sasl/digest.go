package sasl

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4" // the protocol offers only DES and RC4
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// digest is DIGEST-MD5.
type digest struct {
	user, password, uri string
	allowed             []Protection
	clientNonce         string

	protection Protection
	wantProof  string // what the server must send to show that it knows the password too
	done       bool
	out, in    digestDirection
}

// digestDirection is the state of the messages that go one way.
type digestDirection struct {
	key      []byte
	cipher   *rc4.Cipher // nil below Privacy
	sequence uint32
}

const (
	digestMACSize     = 10
	digestTrailerSize = 6 // a message type and a sequence number
)

// NewDigest returns DIGEST-MD5 for the service at uri, such as "hdfs/0".
func NewDigest(user, password, uri string, allowed []Protection) Mechanism {
	return &digest{user: user, password: password, uri: uri, allowed: allowed, clientNonce: rand.Text()}
}

// NewTokenDigest returns DIGEST-MD5 with the two halves of a Hadoop token as name and password.
func NewTokenDigest(identifier, password []byte, uri string, allowed []Protection) Mechanism {
	encode := base64.StdEncoding.EncodeToString
	return NewDigest(encode(identifier), encode(password), uri, allowed)
}

func (d *digest) Done() bool             { return d.done }
func (d *digest) Protection() Protection { return d.protection }

func (d *digest) Step(challenge []byte) ([]byte, error) {
	directives := parseDirectives(string(challenge))
	if d.wantProof == "" {
		return d.respond(directives)
	}
	if !hmac.Equal([]byte(directives["rspauth"]), []byte(d.wantProof)) {
		return nil, errors.New("the server did not prove that it knows the token")
	}
	d.done = true
	return nil, nil
}

func (d *digest) respond(challenge map[string]string) (response []byte, err error) {
	var offered Protection
	for _, p := range levels {
		if listHas(cmp.Or(challenge["qop"], "auth"), p.qop()) {
			offered |= p
		}
	}
	if d.protection, err = choose(d.allowed, offered); err != nil {
		return nil, err
	}
	realm, nonce, qop := challenge["realm"], challenge["nonce"], d.protection.qop()
	session := md5Of(md5Of(d.user+":"+realm+":"+d.password) + ":" + nonce + ":" + d.clientNonce)
	proof := func(method string) string {
		request := method + ":" + d.uri
		if d.protection != Authentication {
			request += ":" + strings.Repeat("0", 32)
		}
		return fmt.Sprintf("%x", md5Of(fmt.Sprintf("%x:%s:00000001:%s:%s:%x", session, nonce, d.clientNonce, qop, md5Of(request))))
	}
	d.wantProof = proof("")
	response = fmt.Appendf(nil, `charset=utf-8,username=%q,realm=%q,nonce=%q,nc=00000001,cnonce=%q,digest-uri=%q,response=%s,qop=%s`,
		d.user, realm, nonce, d.clientNonce, d.uri, proof("AUTHENTICATE"), qop)
	if d.protection == Privacy {
		if !listHas(challenge["cipher"], "rc4") {
			return nil, fmt.Errorf("the server offers the ciphers %q; only rc4 is supported", challenge["cipher"])
		}
		response = append(response, `,cipher="rc4"`...)
	}
	d.out, d.in = d.direction(session, "client-to-server"), d.direction(session, "server-to-client")
	return response, nil
}

func (d *digest) direction(session, name string) digestDirection {
	dir := digestDirection{key: []byte(md5Of(session + "Digest session key to " + name + " signing key magic constant"))}
	if d.protection == Privacy {
		// Only the length of a key can be wrong, and an MD5 sum's is right.
		dir.cipher, _ = rc4.NewCipher([]byte(md5Of(session + "Digest H(A1) to " + name + " sealing key magic constant")))
	}
	return dir
}

// sign returns the MAC and the trailer of the direction's next message.
func (dir *digestDirection) sign(message []byte) (mac, trailer []byte) {
	trailer = binary.BigEndian.AppendUint32([]byte{0, 1}, dir.sequence)
	dir.sequence++
	h := hmac.New(md5.New, dir.key)
	h.Write(trailer[2:])
	h.Write(message)
	return h.Sum(nil)[:digestMACSize], trailer
}

func (dir *digestDirection) crypt(b []byte) {
	if dir.cipher != nil {
		dir.cipher.XORKeyStream(b, b)
	}
}

func (d *digest) Wrap(message []byte) ([]byte, error) {
	mac, trailer := d.out.sign(message)
	wrapped := slices.Concat(message, mac, trailer)
	d.out.crypt(wrapped[:len(wrapped)-digestTrailerSize])
	return wrapped, nil
}

func (d *digest) Unwrap(wrapped []byte) ([]byte, error) {
	size := len(wrapped) - digestMACSize - digestTrailerSize
	if size < 0 {
		return nil, errTampered
	}
	d.in.crypt(wrapped[:size+digestMACSize])
	if !hmac.Equal(wrapped[size:], slices.Concat(d.in.sign(wrapped[:size]))) {
		return nil, errTampered
	}
	return wrapped[:size], nil
}

var errTampered = errors.New("a message from the server fails its integrity check")

// md5Of returns the raw sum as a string, which is how RFC 2831 concatenates it.
func md5Of(s string) string {
	sum := md5.Sum([]byte(s))
	return string(sum[:])
}

func listHas(list, item string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(s string) bool { return strings.TrimSpace(s) == item })
}

// parseDirectives reads name=value pairs, separated by commas that are not inside quotes.
func parseDirectives(s string) map[string]string {
	directives := map[string]string{}
	for s != "" {
		name, rest, _ := strings.Cut(s, "=")
		end := ","
		if strings.HasPrefix(rest, `"`) {
			rest, end = rest[1:], `"`
		}
		directives[strings.Trim(name, ", ")], s, _ = strings.Cut(rest, end)
	}
	return directives
}
