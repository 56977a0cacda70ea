package value

import "errors"

const (
	// A load grows with the result between these sizes, so that the second goroutine starts soon and is woken seldom.
	// A result within the first load never starts it: it is over before another thread has woken.
	minLoadRows, maxLoadRows = 16, 1024
	maxLoadBytes             = 256 << 10
	loadsInFlight            = 4
)

// errPanicked keeps further rows from a Sink that has panicked.
var errPanicked = errors.New("the rows' receiver has panicked")

// Relay is a Sink that feeds another on a second goroutine, so that reading and masking overlap.
// The other Sink gets the same calls in the same order, and never two at once.
type Relay struct {
	next               Sink
	ahead, rows, width int

	load      []Value // rows, end to end
	loadBytes int
	full      chan []Value // nil while there is no goroutine
	empty     chan []Value
	ended     chan struct{}
	// These belong to the goroutine until ended is closed.
	err      error
	panicked any
}

// NewRelay returns a Relay that lets up to the first ahead rows wait for next. Any later row is passed on before Row
// returns, so a Sink that stops there stops the query at once. The caller closes the Relay.
func NewRelay(next Sink, ahead int) *Relay { return &Relay{next: next, ahead: ahead} }

// Begin implements Sink.
func (r *Relay) Begin(columns []Column) error {
	if err := r.Close(); err != nil {
		return err
	}
	r.width = len(columns)
	return r.next.Begin(columns)
}

// Row implements Sink. Its error may be about an earlier row.
func (r *Relay) Row(row []Value) error {
	if r.rows++; r.rows > r.ahead {
		if err := r.Close(); err != nil {
			return err
		}
		return r.next.Row(row)
	}
	rows := min(max(r.rows/16, minLoadRows), maxLoadRows)
	if r.load == nil && r.rows > 1 {
		r.load = make([]Value, 0, rows*r.width)
	}
	r.load = append(r.load, row...)
	for _, cell := range row {
		r.loadBytes += len(cell.text) + 1
	}
	if len(r.load) < rows*r.width && r.loadBytes < maxLoadBytes {
		return nil
	}
	return r.send()
}

func (r *Relay) send() error {
	if r.full == nil {
		r.full, r.empty, r.ended = make(chan []Value, loadsInFlight), make(chan []Value, loadsInFlight), make(chan struct{})
		go r.deliver()
	}
	select {
	case r.full <- r.load:
	case <-r.ended:
		return r.outcome()
	}
	r.load, r.loadBytes = nil, 0
	select {
	case r.load = <-r.empty:
	default:
	}
	return nil
}

func (r *Relay) deliver() {
	defer close(r.ended)
	defer func() { r.panicked = recover() }()
	for load := range r.full {
		if r.err = r.pass(load); r.err != nil {
			return
		}
		select {
		case r.empty <- load[:0]:
		default:
		}
	}
}

func (r *Relay) pass(load []Value) (err error) {
	for at := 0; err == nil && at < len(load); at += r.width {
		err = r.next.Row(load[at : at+r.width : at+r.width])
	}
	return err
}

// Close waits until every row has been passed on, and returns the error of a row that had waited.
func (r *Relay) Close() error {
	if r.full != nil {
		close(r.full)
		<-r.ended
		r.full = nil
	}
	load := r.load
	r.load, r.loadBytes = nil, 0
	if r.outcome() == nil {
		r.err = r.pass(load)
	}
	return r.err
}

// outcome moves a panic to the caller's goroutine, where it can be recovered.
func (r *Relay) outcome() error {
	if panicked := r.panicked; panicked != nil {
		r.panicked, r.err = nil, errPanicked
		panic(panicked)
	}
	return r.err
}
