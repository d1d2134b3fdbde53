package rpc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/howdah-mr/howdah/internal/hadoop/pb"
	"github.com/howdah-mr/howdah/internal/hadoop/sasl"
	"github.com/howdah-mr/howdah/internal/hadoop/security"
	"github.com/howdah-mr/howdah/internal/hadoop/token"
)

type saslMessage struct {
	State  int32       `pb:"2"`
	Token  []byte      `pb:"3"`
	Offers []saslOffer `pb:"4"`
}

type saslOffer struct {
	Method    string `pb:"1"`
	Mechanism string `pb:"2"`
	Protocol  string `pb:"3"`
	ServerID  string `pb:"4"`
	Challenge []byte `pb:"5,omitempty"`
}

// The states of a saslMessage.
const (
	saslSuccess = iota
	saslNegotiate
	saslInitiate
	saslChallenge
	saslResponse
	saslWrap
)

type connectionContext struct {
	User     *userInfo `pb:"2"`
	Protocol string    `pb:"3"`
}

type userInfo struct {
	Effective string `pb:"1"`
	Real      string `pb:"2,omitempty"`
}

const (
	preamble = "hrpc\x09\x00"
	plain    = "\x00"
	withSASL = "\xdf"
)

// An authError is a failure on our side of a handshake, such as a missing ticket. Trying again is no use.
type authError struct{ error }

func (e *authError) Unwrap() error { return e.error }

// handshake opens a connection: it authenticates if need be, and says who is calling.
type handshake struct {
	conn    *conn
	service Service
	token   *token.Token
	address string
}

func (h handshake) run() error {
	id := h.service.Identity
	user := &userInfo{Effective: cmp.Or(id.Proxy, id.Login)}
	var err error
	switch {
	case h.token != nil:
		user = nil // the token names the user
		err = h.authenticate("TOKEN")
	case id.Secure:
		err = h.authenticate("KERBEROS")
	default:
		if id.Proxy != "" {
			user.Real = id.Login
		}
		_, err = io.WriteString(h.conn.out, preamble+plain)
	}
	if err != nil {
		return err
	}
	return sendControl(h.conn.out, contextCallID, &connectionContext{user, h.service.Protocol})
}

func (h handshake) authenticate(method string) error {
	in, out := h.conn.in, h.conn.out
	if _, err := io.WriteString(out, preamble+withSASL); err != nil {
		return err
	}
	answer, err := h.exchange(saslMessage{State: saslNegotiate})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(answer.Offers, func(o saslOffer) bool { return o.Method == method })
	if i < 0 {
		return fmt.Errorf("it does not offer %s authentication; check hadoop.security.authentication", method)
	}
	mechanism, err := h.mechanism(answer.Offers[i])
	if err != nil {
		return &authError{err}
	}
	if err := h.converse(mechanism, answer.Offers[i]); err != nil || mechanism.Protection() == sasl.Authentication {
		return err
	}
	stream := &sasl.Stream{
		Mechanism: mechanism,
		Send:      func(b []byte) error { return sendControl(out, saslCallID, &saslMessage{State: saslWrap, Token: b}) },
		Receive: func() ([]byte, error) {
			m, err := receiveSASL(in)
			return m.Token, err
		},
	}
	h.conn.in, h.conn.out = stream, stream
	return nil
}

func (h handshake) mechanism(offer saslOffer) (sasl.Mechanism, error) {
	id, name := h.service.Identity, offer.Protocol+"/"+offer.ServerID
	if h.token != nil {
		return sasl.NewTokenDigest(h.token.Identifier, h.token.Password, name, id.Protection), nil
	}
	if h.service.Principal == "" {
		return nil, fmt.Errorf("it calls itself %s, and the configuration names no Kerberos principal to check that against", name)
	}
	// Whoever answers must not choose which principal we trust.
	host, _, _ := net.SplitHostPort(h.address)
	principal := security.ServicePrincipal(h.service.Principal, host)
	if !strings.HasPrefix(principal+"@", name+"@") {
		principal = security.ServicePrincipal(h.service.Principal, CanonicalHost(host))
	}
	if !strings.HasPrefix(principal+"@", name+"@") {
		return nil, fmt.Errorf("its Kerberos principal is %s, and the configuration expects %s", name, principal)
	}
	return id.GSSAPI(principal, id.Protection)
}

// converse answers challenges until both sides are satisfied.
func (h handshake) converse(mechanism sasl.Mechanism, offer saslOffer) error {
	challenge := offer.Challenge
	offer.Challenge = nil
	next := saslMessage{State: saslInitiate, Offers: []saslOffer{offer}}
	for {
		var err error
		if next.Token, err = mechanism.Step(challenge); err != nil {
			return &authError{err}
		}
		answer, err := h.exchange(next)
		if err != nil {
			return err
		}
		if answer.State == saslChallenge {
			challenge, next = answer.Token, saslMessage{State: saslResponse}
			continue
		}
		if !mechanism.Done() {
			_, err = mechanism.Step(answer.Token)
		}
		if err == nil && (answer.State != saslSuccess || !mechanism.Done()) {
			err = errors.New("it ended the authentication early")
		}
		return err
	}
}

func (h handshake) exchange(m saslMessage) (saslMessage, error) {
	if err := sendControl(h.conn.out, saslCallID, &m); err != nil {
		return saslMessage{}, err
	}
	return receiveSASL(h.conn.in)
}

func sendControl(w io.Writer, callID int32, m pb.Message) error {
	header := pb.AppendDelimited(nil, &requestHeader{Kind: kindProtobuf, CallID: callID, RetryCount: -1})
	return sasl.WriteFrame(w, pb.AppendDelimited(header, m))
}

func receiveSASL(r io.Reader) (m saslMessage, err error) {
	header, body, err := readReply(r)
	if err = cmp.Or(err, header.exception()); err == nil {
		_, err = pb.CutDelimited(body, &m)
	}
	return m, err
}

// explainRefusal rewords the server's complaint about a connection that did not authenticate.
func explainRefusal(err error) error {
	if Threw(err, "AccessControlException") && strings.Contains(err.Error(), "SIMPLE authentication is not enabled") {
		return errors.New("the cluster wants Kerberos, and hadoop.security.authentication is not kerberos; is HADOOP_CONF_DIR this cluster's?")
	}
	return err
}

// CanonicalHost returns the name that a host's address maps back to, which is what Hadoop puts for _HOST.
func CanonicalHost(host string) string {
	if addresses, err := net.LookupHost(host); err == nil {
		if names, _ := net.LookupAddr(addresses[0]); len(names) > 0 {
			return strings.TrimSuffix(names[0], ".")
		}
	}
	return host
}
