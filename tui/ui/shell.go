package ui

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"sqltoai/engine/fault"
	"sqltoai/engine/wording"
)

// Shell is what panes share: dialogs, the status line and background jobs. Only the UI's goroutine may call it.
// A call takes effect at once, so that the next key, however soon it comes, meets the new state.
type Shell struct {
	// Timer returns the command that delivers a message later.
	Timer func(time.Duration, func(time.Time) tea.Msg) tea.Cmd
	// Clipboard takes copied text, beside the terminal, which may not pass it on.
	Clipboard func(context.Context, string)
	// Copied is what was last copied.
	Copied string

	ctx        context.Context
	commands   []tea.Cmd
	dialogs    []Dialog
	flash      Line
	shown      []*run // the jobs that have a label
	spinning   bool
	unfinished map[*run]tea.Cmd
}

// Then is the message that ends background work. The root calls it.
type Then func()

// NewShell returns a shell whose jobs end with ctx.
func NewShell(ctx context.Context) *Shell {
	return &Shell{ctx: ctx, Timer: tea.Tick, Clipboard: systemClipboard, unfinished: map[*run]tea.Cmd{}}
}

// Do has Bubble Tea run a command.
func (s *Shell) Do(command tea.Cmd) { s.commands = append(s.commands, command) }

// Commands hands over the commands since the last call.
func (s *Shell) Commands() tea.Cmd {
	commands := s.commands
	s.commands = nil
	return tea.Batch(commands...)
}

// After calls then after a while.
func (s *Shell) After(wait time.Duration, then func()) {
	s.Do(s.Timer(wait, func(time.Time) tea.Msg { return Then(then) }))
}

// Open lays a dialog over the screen.
func (s *Shell) Open(dialog Dialog) { s.dialogs = append(s.dialogs, dialog) }

// Close removes the top dialog.
func (s *Shell) Close() { s.dialogs = s.dialogs[:max(len(s.dialogs)-1, 0)] }

// Dialog returns the top dialog, or nil.
func (s *Shell) Dialog() Dialog {
	if len(s.dialogs) == 0 {
		return nil
	}
	return s.dialogs[len(s.dialogs)-1]
}

// Say shows a short message until the next key. An empty one clears it.
func (s *Shell) Say(style Style, message string) {
	if s.flash = nil; message != "" {
		s.flash = style.Line(message)
	}
}

// Fail shows an error in full.
func (s *Shell) Fail(err error) { s.View("Error", fault.From(err).Error(), Problem(err)...) }

// Problem returns an error for reading.
func Problem(err error) []Span {
	coded := fault.From(err)
	head := coded.Code.String()
	if coded.Line > 0 {
		head += " at line " + wording.Count(coded.Line)
	}
	if coded.Column > 0 {
		head += ", column " + wording.Count(coded.Column)
	}
	return []Span{(Bad | Bold).Of("✗ " + head + "\n"), Plain.Of(coded.Message)}
}

// Copy puts text on the clipboard, and says what it was.
func (s *Shell) Copy(what, text string) {
	s.Copied = text
	s.Do(tea.SetClipboard(text))
	s.Do(func() tea.Msg { s.Clipboard(s.ctx, text); return nil })
	s.Say(Good, "Copied "+what)
}

// Job is a place for one piece of background work at a time. Its zero value is idle.
type Job struct{ current *run }

type run struct {
	label    string
	began    time.Time
	cancel   context.CancelFunc
	progress atomic.Pointer[Progress]
}

// Progress is how far a job has come.
type Progress struct {
	Share   float64
	Message string
}

type runKey struct{}

// Reporter returns the function with which a job's work tells the screen how far it has come.
func Reporter(ctx context.Context) func(done, total float64, message string) {
	r := ctx.Value(runKey{}).(*run)
	return func(done, total float64, message string) { r.progress.Store(&Progress{done / total, message}) }
}

// Running reports whether the job has work.
func (j *Job) Running() bool { return j.current != nil }

// Slow reports whether the job has work that has taken long enough to be worth a word.
func (j *Job) Slow() bool { return j.Running() && time.Since(j.current.began) >= spinner.MiniDot.FPS }

// Progress returns what the work last reported.
func (j *Job) Progress() Progress {
	if j.current != nil {
		if progress := j.current.progress.Load(); progress != nil {
			return *progress
		}
	}
	return Progress{}
}

// Drop cancels the job's work, and its outcome with it.
func (j *Job) Drop() {
	if j.current != nil {
		j.current.cancel()
		j.current = nil
	}
}

// Start drops what the job was doing, runs work in the background, and gives its outcome to done on the UI's
// goroutine. work must touch no pane. With a label it shows a spinner and the user can cancel it; done then gets
// whatever work made of that. An outcome that was dropped is closed, if it can be.
func Start[T any](s *Shell, job *Job, label string, work func(context.Context) (T, error), done func(T, error)) {
	job.Drop()
	r := &run{label: label, began: time.Now()}
	ctx, cancel := context.WithCancel(context.WithValue(s.ctx, runKey{}, r))
	job.current, r.cancel = r, cancel
	if label != "" {
		s.shown = append(s.shown, r)
		s.spin()
	}
	s.unfinished[r] = sync.OnceValue(func() tea.Msg {
		defer cancel()
		outcome, err := work(ctx)
		return Then(func() {
			delete(s.unfinished, r)
			s.shown = slices.DeleteFunc(s.shown, func(other *run) bool { return other == r })
			if job.current == r {
				job.current = nil
				done(outcome, err)
			} else if closer, ok := any(outcome).(interface{ Close() }); ok && err == nil {
				closer.Close()
			}
		})
	})
	s.Do(s.unfinished[r])
}

// Wait returns when all work has ended, after the shell's context has. Work that had not begun is run too, so that a
// file is saved however soon the user quits.
func (s *Shell) Wait() {
	for _, work := range s.unfinished {
		work()
	}
}

// spin has the screen redrawn while there is a spinner on it.
func (s *Shell) spin() {
	if s.spinning || len(s.shown) == 0 {
		return
	}
	s.spinning = true
	s.After(spinner.MiniDot.FPS, func() {
		s.spinning = false
		s.spin()
	})
}

// Busy reports whether there is work that the user can cancel.
func (s *Shell) Busy() bool { return len(s.shown) > 0 }

// Cancel asks the work that the status line shows to stop.
func (s *Shell) Cancel() {
	if s.Busy() {
		last := s.shown[len(s.shown)-1]
		last.label = "Cancelling"
		last.cancel()
	}
}

// Status returns the latest message, or else the newest work and its time.
func (s *Shell) Status() Line {
	if s.flash != nil || !s.Busy() {
		return s.flash
	}
	last, frames := s.shown[len(s.shown)-1], spinner.MiniDot.Frames
	elapsed := time.Since(last.began)
	if elapsed < spinner.MiniDot.FPS {
		return nil // quick work would only flicker
	}
	return Line{
		Accent.Of(frames[int(elapsed/spinner.MiniDot.FPS)%len(frames)] + " "), Bold.Of(last.label),
		Dim.Of(" " + Duration(elapsed.Round(100*time.Millisecond)) + " · Esc cancels"),
	}
}
