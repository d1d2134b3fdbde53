// Package token holds Hadoop's tokens and the file in which they travel to a container.
//
// A token's password is a secret: a [Token] prints as its kind and service only.
package token

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/howdah-mr/howdah/internal/hadoop/pb"
	"github.com/howdah-mr/howdah/internal/hadoop/writable"
)

// The kinds of token that we look for.
const (
	KindHDFS            = "HDFS_DELEGATION_TOKEN"
	KindMaster          = "YARN_AM_RM_TOKEN"
	KindResourceManager = "RM_DELEGATION_TOKEN"
)

// A Token proves an identity to one service.
type Token struct {
	Identifier []byte `pb:"1"`
	Password   []byte `pb:"2"`
	Kind       string `pb:"3"`
	Service    string `pb:"4"`
}

func (t Token) String() string { return t.Kind + " for " + t.Service }

// Credentials are the tokens and named secrets that a container starts with.
type Credentials struct {
	Tokens  []Token
	Secrets map[string][]byte
}

// Find returns the first token of a kind for a service, or for any service if that is empty.
func (c Credentials) Find(kind, service string) *Token {
	for i, t := range c.Tokens {
		if t.Kind == kind && (service == "" || t.Service == service) {
			return &c.Tokens[i]
		}
	}
	return nil
}

const magic = "HDTS"

// Marshal encodes c in version 0 of Hadoop's token storage format, which every release reads.
func (c Credentials) Marshal() []byte {
	b := writable.AppendVInt([]byte(magic+"\x00"), int64(len(c.Tokens)))
	for _, t := range c.Tokens {
		for _, item := range [][]byte{[]byte(t.Service), t.Identifier, t.Password, []byte(t.Kind), []byte(t.Service)} {
			b = writable.AppendText(b, item)
		}
	}
	b = writable.AppendVInt(b, int64(len(c.Secrets)))
	for _, name := range slices.Sorted(maps.Keys(c.Secrets)) {
		b = writable.AppendText(writable.AppendText(b, name), c.Secrets[name])
	}
	return b
}

// Parse decodes a token storage file of either version.
func Parse(b []byte) (Credentials, error) {
	b, ok := bytes.CutPrefix(b, []byte(magic))
	switch {
	case !ok || len(b) == 0:
		return Credentials{}, errors.New("not a Hadoop token file")
	case b[0] == 0:
		return parseWritable(b[1:])
	case b[0] == 1:
		return parseProtobuf(b[1:])
	}
	return Credentials{}, fmt.Errorf("token file has version %d; only 0 and 1 are known", b[0])
}

func parseWritable(b []byte) (Credentials, error) {
	c := Credentials{Secrets: map[string][]byte{}}
	intact := true
	skip := func(size int) { b, intact = b[size:], intact && size > 0 }
	count := func() int64 { n, size := writable.VInt(b); skip(size); return n }
	item := func() []byte { s, size := writable.Text(b); skip(size); return s }
	for n := count(); n > 0 && intact; n-- {
		item() // the alias
		c.Tokens = append(c.Tokens, Token{item(), item(), string(item()), string(item())})
	}
	for n := count(); n > 0 && intact; n-- {
		name := string(item())
		c.Secrets[name] = item()
	}
	if !intact {
		return Credentials{}, errors.New("token file is cut short")
	}
	return c, nil
}

func parseProtobuf(b []byte) (Credentials, error) {
	type entry struct {
		Alias  string `pb:"1"`
		Token  Token  `pb:"2"`
		Secret []byte `pb:"3"`
	}
	var stored struct {
		Tokens  []entry `pb:"1"`
		Secrets []entry `pb:"2"`
	}
	if _, err := pb.CutDelimited(b, &stored); err != nil {
		return Credentials{}, err
	}
	c := Credentials{Secrets: map[string][]byte{}}
	for _, e := range stored.Tokens {
		c.Tokens = append(c.Tokens, e.Token)
	}
	for _, e := range stored.Secrets {
		c.Secrets[e.Alias] = e.Secret
	}
	return c, nil
}
