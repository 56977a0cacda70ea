package tdstest

import (
	"crypto/tls"
	"encoding/binary"
	"time"
)

// What the server tells a client that logs in with Entra ID.
const (
	EntraAuthority = "https://login.invalid/tenant-1"
	EntraResource  = "https://database.invalid/"
)

// The encryption that a prelogin message offers.
const (
	encryptLogin = 0
	encryptNever = 2
)

// session serves one connection.
type session struct {
	wire
	server   *Server
	number   int
	database string
	incoming chan message // closed when the client has gone
}

func (s *session) serve() {
	login, ok := s.handshake()
	if !ok {
		return
	}
	s.database = login.Database
	s.incoming = make(chan message, 4)
	s.server.running.Go(s.listen)
	if !s.admit(login) {
		return
	}
	for m := range s.incoming {
		if m.kind == packetAttention {
			s.send(packetReply, appendDone(nil, tokenDone, doneAttention, 0), true)
			continue
		}
		request := parseRequest(m)
		request.Session, request.Database = s.number, s.database
		if !s.reply(s.server.answer(request), m.kind == packetRPC) {
			return
		}
	}
}

func (s *session) listen() {
	defer close(s.incoming)
	for {
		m, err := s.receive()
		if err != nil {
			return
		}
		if m.kind == packetAttention {
			s.server.record(func() { s.server.attentions++ })
		}
		s.incoming <- m
	}
}

// handshake agrees on encryption and reads the login.
func (s *session) handshake() (Login, bool) {
	m, err := s.receive()
	if err != nil || m.kind != packetPrelogin {
		return Login{}, false
	}
	encryption := m.data[binary.BigEndian.Uint16(m.data[6:])] // the second option
	if s.server.options.TLS == nil {
		encryption = encryptNever
	}
	s.send(packetReply, []byte{1, 0, 11, 0, 1, 6, 0, 12, 0, 1, 0xFF, encryption, 0}, true) // ENCRYPTION, FEDAUTHREQUIRED
	plain := s.wire
	if encryption != encryptNever && !s.startTLS() {
		return Login{}, false
	}
	if m, err = s.receive(); err != nil {
		return Login{}, false
	}
	if encryption == encryptLogin {
		s.wire = plain
	}
	login, entra := parseLogin(m.data)
	if entra {
		login.Token, err = s.askForToken()
	}
	return login, err == nil
}

func (s *session) startTLS() bool {
	config := s.server.options.TLS.Clone()
	if config.MaxVersion == 0 {
		config.MaxVersion = tls.VersionTLS12 // the newest that travels inside TDS packets
	}
	carrier := &handshakeConn{wire: s.wire}
	secure := tls.Server(carrier, config)
	err := secure.Handshake()
	carrier.finished = true
	s.wire = wire{secure}
	return err == nil
}

func (s *session) askForToken() (string, error) {
	authority, resource := utf16Bytes(EntraAuthority), utf16Bytes(EntraResource)
	const start = 4 + 2*9 // of the texts, after the count and two entries
	b := le.AppendUint32(nil, 2)
	b = le.AppendUint32(le.AppendUint32(append(b, 1), uint32(len(authority))), start)
	b = le.AppendUint32(le.AppendUint32(append(b, 2), uint32(len(resource))), uint32(start+len(authority)))
	b = append(append(b, authority...), resource...)
	s.send(packetReply, append(le.AppendUint32([]byte{tokenFedAuthInfo}, uint32(len(b))), b...), true)
	m, err := s.receive()
	if err != nil {
		return "", err
	}
	return utf16Text(m.data[8:]), nil
}

func (s *session) admit(login Login) bool {
	s.server.record(func() { s.server.logins = append(s.server.logins, login) })
	if check := s.server.options.Login; check != nil {
		if refusal := check(login); refusal != nil {
			parts := make([]Part, len(refusal))
			for i, part := range refusal {
				parts[i] = part.Unfinished() // a login has one DONE token, after all its errors
			}
			s.reply(parts, false)
			return false
		}
	}
	ack := append(appendShortText([]byte{1, 0x74, 0, 0, 4}, "tdstest"), 16, 0, 0, 0)
	return s.reply([]Part{{tokens: append(le.AppendUint16([]byte{tokenLoginAck}, uint16(len(ack))), ack...)}}, false)
}

// reply sends the parts, and reports whether the connection is still to be served.
func (s *session) reply(parts []Part, inProcedure bool) bool {
	statementEnd, end := byte(tokenDone), byte(tokenDone)
	if inProcedure {
		statementEnd, end = tokenDoneInProc, tokenDoneProc
	}
	var out []byte
	for _, part := range parts {
		if out = append(out, part.tokens...); part.status != 0 {
			out = appendDone(out, statementEnd, part.status, part.count)
		}
		if part.pause == 0 && !part.drop {
			continue
		}
		s.send(packetReply, out, false)
		out = nil
		if part.drop {
			return false
		}
		if cancelled, open := s.wait(part); !open {
			return false
		} else if cancelled {
			s.send(packetReply, appendDone(nil, tokenDone, doneAttention, 0), true)
			return true
		}
	}
	s.send(packetReply, appendDone(out, end, 0, 0), true)
	return true
}

func (s *session) wait(part Part) (cancelled, open bool) {
	over := time.After(part.pause)
	for {
		select {
		case <-over:
			return false, true
		case _, open := <-s.incoming:
			if !open || !part.deaf {
				return true, open
			}
		}
	}
}
