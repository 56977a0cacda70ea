// Package tdstest is a scripted TDS listener for tests. The real driver connects to it on the loopback
// address, so a test can replay what only SQL Server sends:
//
//	server := tdstest.Start(t,
//		tdstest.On("FROM T", tdstest.Rows(tdstest.Columns{tdstest.Int("id")}, []any{1}), tdstest.Info(3615, "Table 'T'. ...")),
//		tdstest.On("STATISTICS XML", tdstest.Error(262, "SHOWPLAN permission denied in database 'Erp'.")),
//	)
//
// It runs no SQL. A request that no handler answers succeeds with nothing, as a SET statement does.
package tdstest

import (
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Request is one batch, or one call of sp_executesql.
type Request struct {
	Session  int    // numbers the connections, from 1
	Database string // as named at login
	Reset    bool   // the client asked for the session to be reset first
	SQL      string
	// Declarations and Parameters are those of sp_executesql. A value is nil, a bool, an int64, a float64,
	// a string, or for any other type its bytes on the wire. Names keep their @.
	Declarations string
	Parameters   map[string]any
}

// Login is what a client said of itself.
type Login struct {
	User, Password, Database, Application string
	SSPI                                  []byte // the first message of an integrated login
	Token                                 string // the access token of an Entra ID login
	ReadOnly                              bool
}

// Handler answers a request, or returns nil to leave it to the next handler.
// Handlers of different connections run at the same time.
type Handler func(Request) []Part

// On answers every request whose SQL contains the text.
func On(text string, reply ...Part) Handler {
	reply = append([]Part{}, reply...) // not nil, so that an empty reply counts as an answer
	return func(r Request) []Part {
		if strings.Contains(r.SQL, text) {
			return reply
		}
		return nil
	}
}

// Options are the less usual ways for a server to behave.
type Options struct {
	// TLS makes the server offer encryption.
	TLS *tls.Config
	// Login returns nil to accept a login, or the parts to send instead, such as an Error.
	Login func(Login) []Part
	// Forget stops the recording of requests, for benchmarks.
	Forget bool
}

// Server is a running listener.
type Server struct {
	options  Options
	handlers []Handler
	listener net.Listener
	running  sync.WaitGroup

	mu         sync.Mutex
	sockets    []net.Conn
	closed     bool
	logins     []Login
	requests   []Request
	attentions int
}

// Start listens on a free loopback port until the test ends.
func Start(t testing.TB, handlers ...Handler) *Server {
	t.Helper()
	return StartWith(t, Options{}, handlers...)
}

// StartWith is Start with options.
func StartWith(t testing.TB, options Options, handlers ...Handler) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{options: options, handlers: handlers, listener: listener}
	s.running.Go(s.accept)
	t.Cleanup(s.Close)
	return s
}

// Port returns the port on 127.0.0.1.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// ConnectionString returns an ADO.NET string that reaches the server, without a database.
func (s *Server) ConnectionString() string {
	return fmt.Sprintf("Server=127.0.0.1,%d;User Id=reader;Password=s3cret-word;Encrypt=False", s.Port())
}

// Requests returns the requests so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Logins returns the attempts to log in so far.
func (s *Server) Logins() []Login {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.logins)
}

// Attentions counts the cancels that have arrived.
func (s *Server) Attentions() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attentions
}

// DropConnections closes every open connection, as a restart does, and goes on listening.
func (s *Server) DropConnections() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range s.sockets {
		_ = socket.Close()
	}
}

// Close stops the server and waits for its goroutines.
func (s *Server) Close() {
	s.record(func() { s.closed = true })
	_ = s.listener.Close()
	s.DropConnections()
	s.running.Wait()
}

func (s *Server) record(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Server) accept() {
	for number := 1; ; number++ {
		socket, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.record(func() {
			s.sockets = append(s.sockets, socket)
			if s.closed {
				_ = socket.Close()
			}
		})
		s.running.Go(func() {
			defer socket.Close()
			(&session{server: s, number: number, wire: wire{socket}}).serve()
		})
	}
}

func (s *Server) answer(request Request) []Part {
	if !s.options.Forget {
		s.record(func() { s.requests = append(s.requests, request) })
	}
	for _, handle := range s.handlers {
		if reply := handle(request); reply != nil {
			return reply
		}
	}
	return nil
}
