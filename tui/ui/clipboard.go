package ui

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// systemClipboard serves the terminals that ignore a request to copy. Windows Terminal is not among them.
// The clipboard library that Bubbles uses is left out, since it searches the PATH at every start of the program.
func systemClipboard(ctx context.Context, text string) {
	var commands [][]string
	switch {
	case runtime.GOOS == "darwin":
		commands = [][]string{{"pbcopy"}}
	case os.Getenv("WAYLAND_DISPLAY") != "":
		commands = [][]string{{"wl-copy"}}
	case os.Getenv("DISPLAY") != "":
		commands = [][]string{{"xclip", "-selection", "clipboard"}, {"xsel", "--input", "--clipboard"}}
	}
	for _, words := range commands {
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		if command.Stdin = strings.NewReader(text); command.Run() == nil {
			return
		}
	}
}
