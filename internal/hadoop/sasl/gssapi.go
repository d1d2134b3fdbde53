package sasl

import (
	"bytes"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A ServiceTicket is what the KDC grants a client for talking to one service.
type ServiceTicket struct {
	Client types.PrincipalName
	Realm  string // the client's
	Ticket messages.Ticket
	Key    types.EncryptionKey
}

// gssapi is Kerberos as a GSS-API mechanism (RFC 4121), with mutual authentication.
type gssapi struct {
	ticket  ServiceTicket
	allowed []Protection
	steps   int

	authenticator           types.Authenticator
	key                     types.EncryptionKey
	cipher                  etype.EType
	keyFlag                 byte // wrapAcceptorSubkey if the server chose the key
	outSequence, inSequence uint64
	protection              Protection
}

const (
	kerberosOID = "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"
	requestID   = "\x01\x00"
	replyID     = "\x02\x00"
	// contextFlags asks for mutual authentication, replay detection, sequencing, privacy and integrity.
	contextFlags = 2 | 4 | 8 | 16 | 32

	wrapHeaderSize     = 16
	wrapFromAcceptor   = 1
	wrapSealed         = 2
	wrapAcceptorSubkey = 4
)

// NewGSSAPI returns the Kerberos mechanism.
func NewGSSAPI(ticket ServiceTicket, allowed []Protection) Mechanism {
	return &gssapi{ticket: ticket, allowed: allowed}
}

func (g *gssapi) Done() bool             { return g.protection != 0 }
func (g *gssapi) Protection() Protection { return g.protection }

func (g *gssapi) Step(challenge []byte) ([]byte, error) {
	switch g.steps++; g.steps {
	case 1:
		return g.request()
	case 2:
		return nil, g.verifyReply(challenge)
	case 3:
		return g.agreeOnProtection(challenge)
	}
	return nil, errors.New("the server sent a challenge after Kerberos had finished")
}

func (g *gssapi) request() (token []byte, err error) {
	if g.authenticator, err = types.NewAuthenticator(g.ticket.Realm, g.ticket.Client); err != nil {
		return nil, err
	}
	// The checksum field carries the length of the channel bindings, which are all zero, and the flags.
	checksum := make([]byte, 24)
	checksum[0], checksum[20] = 16, contextFlags
	g.authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: checksum}
	request, err := messages.NewAPReq(g.ticket.Ticket, g.ticket.Key, g.authenticator)
	if err != nil {
		return nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	body, err := request.Marshal()
	if err != nil {
		return nil, err
	}
	return asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: append([]byte(kerberosOID+requestID), body...)})
}

func (g *gssapi) verifyReply(token []byte) error {
	var outer asn1.RawValue
	if _, err := asn1.Unmarshal(token, &outer); err != nil {
		return err
	}
	var reply messages.APRep
	if err := reply.Unmarshal(bytes.TrimPrefix(outer.Bytes, []byte(kerberosOID+replyID))); err != nil {
		return err
	}
	plain, err := crypto.DecryptEncPart(reply.EncPart, g.ticket.Key, keyusage.AP_REP_ENCPART)
	if err != nil {
		return err
	}
	var proof messages.EncAPRepPart
	if err := proof.Unmarshal(plain); err != nil {
		return err
	}
	if proof.CTime.Unix() != g.authenticator.CTime.Unix() || proof.Cusec != g.authenticator.Cusec {
		return errors.New("the server did not prove its Kerberos identity")
	}
	g.key = g.ticket.Key
	if len(proof.Subkey.KeyValue) > 0 {
		g.key, g.keyFlag = proof.Subkey, wrapAcceptorSubkey
	}
	if g.key.KeyType == etypeID.RC4_HMAC || g.key.KeyType == etypeID.DES3_CBC_SHA1_KD {
		return errors.New("the Kerberos session key is RC4 or DES3, and only AES is supported; enable AES for the service's principal")
	}
	g.outSequence, g.inSequence = uint64(g.authenticator.SeqNumber), uint64(uint32(proof.SequenceNumber))
	g.cipher, err = crypto.GetEtype(g.key.KeyType)
	return err
}

// agreeOnProtection answers the server's offer: a byte of levels and three of buffer size.
func (g *gssapi) agreeOnProtection(token []byte) ([]byte, error) {
	offer, err := g.Unwrap(token)
	if err != nil {
		return nil, err
	}
	if len(offer) != 4 {
		return nil, fmt.Errorf("the server's offer of protection is %d bytes long, not 4", len(offer))
	}
	chosen, err := choose(g.allowed, Protection(offer[0]))
	if err != nil {
		return nil, err
	}
	response, err := g.Wrap([]byte{byte(chosen), 0xff, 0xff, 0xff}) // signed, never sealed
	g.protection = chosen
	return response, err
}

func (g *gssapi) Wrap(message []byte) ([]byte, error) {
	header := binary.BigEndian.AppendUint64([]byte{5, 4, g.keyFlag, 0xff, 0, 0, 0, 0}, g.outSequence)
	g.outSequence++
	if g.protection == Privacy {
		header[2] |= wrapSealed
		_, sealed, err := g.cipher.EncryptMessage(g.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, sealed...), err
	}
	sum, err := g.cipher.GetChecksumHash(g.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
	binary.BigEndian.PutUint16(header[4:], uint16(len(sum)))
	return slices.Concat(header, message, sum), err
}

func (g *gssapi) Unwrap(token []byte) ([]byte, error) {
	if len(token) <= wrapHeaderSize || token[2]&wrapFromAcceptor == 0 || binary.BigEndian.Uint64(token[8:]) != g.inSequence {
		return nil, errTampered
	}
	g.inSequence++
	header, body := token[:wrapHeaderSize], token[wrapHeaderSize:]
	extra := int(binary.BigEndian.Uint16(header[4:]))
	if rotation := int(binary.BigEndian.Uint16(header[6:])) % len(body); rotation > 0 {
		body = slices.Concat(body[rotation:], body[:rotation])
	}
	clear(header[6:8]) // the rotation is not protected
	if header[2]&wrapSealed != 0 {
		return g.unseal(header, body, extra)
	}
	size := len(body) - extra
	clear(header[4:6])
	if g.protection == Privacy || size < 0 ||
		!g.cipher.VerifyChecksum(g.key.KeyValue, slices.Concat(body[:size], header), body[size:], keyusage.GSSAPI_ACCEPTOR_SEAL) {
		return nil, errTampered
	}
	return body[:size], nil
}

// unseal decrypts a message, which is followed by some filler and a copy of the header.
func (g *gssapi) unseal(header, body []byte, filler int) ([]byte, error) {
	if len(body) < g.cipher.GetConfounderByteSize()+wrapHeaderSize+g.cipher.GetHMACBitLength()/8 {
		return nil, errTampered
	}
	plain, err := g.cipher.DecryptMessage(g.key.KeyValue, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	size := len(plain) - filler - wrapHeaderSize
	if err != nil || size < 0 || !bytes.HasSuffix(plain, header) {
		return nil, errTampered
	}
	return plain[:size], nil
}
