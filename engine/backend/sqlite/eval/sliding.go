package eval

import "slices"

// shortFrame is the most rows of a window frame that are added up anew, in their order, when one leaves.
const shortFrame = 100

// mergeable is an accumulator of floats that can take in the rows of another of its kind.
type mergeable interface {
	Accumulator
	merge(other mergeable)
}

func (t *total) merge(other mergeable) {
	o := other.(*total)
	t.count, t.floats, t.small, t.float = t.count+o.count, t.floats+o.floats, t.small+o.small, t.float+o.float
}

func (s *spread) merge(other mergeable) {
	if o := other.(*spread); o.count > 0 {
		distance, share := o.mean-s.mean, o.count/(s.count+o.count)
		s.squares += o.squares + s.count*share*distance*distance
		s.mean += distance * share
		s.count += o.count
	}
}

// slidingOf returns an aggregate for a window frame that rows leave. Taking a float away again would leave its rounding
// error behind, so that a frame of zeros need not add up to 0.
func slidingOf(b Builtin) Builtin {
	inner := b.Start
	start := func() mergeable { return inner().(mergeable) }
	b.Start = func() Accumulator { return &sliding{start: start, newer: start()} }
	return b
}

// sliding never takes a row away. It keeps the frame's older rows in such a way that each can be dropped.
type sliding struct {
	start func() mergeable
	frame []Datum
	older []mergeable // for each of the frame's first rows: it, and those of them that follow it
	newer mergeable   // the remaining rows
}

func (s *sliding) Add(c *Call) {
	s.frame = append(s.frame, c.Args[0])
	s.newer.Add(c)
}

func (s *sliding) Remove(c *Call) {
	if s.frame = s.frame[1:]; len(s.older) > 0 {
		s.older = s.older[1:]
		return
	}
	if s.newer = s.start(); len(s.frame) <= shortFrame {
		for _, c.Args[0] = range s.frame {
			s.newer.Add(c)
		}
		return
	}
	s.older = make([]mergeable, len(s.frame))
	following := s.start()
	for i, d := range slices.Backward(s.frame) {
		s.older[i], c.Args[0] = s.start(), d
		s.older[i].Add(c)
		s.older[i].merge(following)
		following = s.older[i]
	}
}

func (s *sliding) Result(c *Call) Datum {
	if len(s.older) == 0 {
		return s.newer.Result(c)
	}
	all := s.start()
	all.merge(s.older[0])
	all.merge(s.newer)
	return all.Result(c)
}
