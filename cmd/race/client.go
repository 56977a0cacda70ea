package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// client is an MCP client of one running server. It does as little as it can while the clock runs.
type client struct {
	process  *exec.Cmd
	in       io.WriteCloser
	out      *bufio.Reader
	log      string // the file that gets the server's standard error
	requests int
}

// answer is a tool's reply.
type answer struct {
	data  string // its last text block
	bytes int    // of all its text, which is what a model reads
	took  time.Duration
}

// command returns a process that runs in folder, with nothing of our environment that could configure it.
func command(ctx context.Context, folder string, words ...string) *exec.Cmd {
	process := exec.CommandContext(ctx, words[0], words[1:]...)
	process.Dir, process.Env = folder, []string{"SQLTOAI_HOME=" + folder}
	for _, name := range []string{"PATH", "HOME", "SystemRoot", "TEMP"} {
		process.Env = append(process.Env, name+"="+os.Getenv(name))
	}
	return process
}

// launch starts a server and shakes hands.
func launch(ctx context.Context, folder string, words []string) (*client, error) {
	c := &client{process: command(ctx, folder, words...), log: filepath.Join(folder, "stderr.log")}
	log, err := os.Create(c.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c.process.Stderr = log
	in, inErr := c.process.StdinPipe()
	out, outErr := c.process.StdoutPipe()
	if err := errors.Join(inErr, outErr, c.process.Start()); err != nil {
		return nil, err
	}
	c.in, c.out = in, bufio.NewReaderSize(out, 4<<20)
	if err := c.shakeHands(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *client) shakeHands() error {
	const hello = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"race","version":"1"}}`
	if _, _, err := c.request("initialize", json.RawMessage(hello)); err != nil {
		return err
	}
	if _, err := io.WriteString(c.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"); err != nil {
		return err
	}
	_, _, err := c.request("tools/list", struct{}{})
	return err
}

// request times a request from its first byte to its reply's last. The reply is valid until the next request.
func (c *client) request(method string, params any) (reply []byte, took time.Duration, err error) {
	c.requests++
	message, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": c.requests, "method": method, "params": params})
	if err != nil {
		return nil, 0, err
	}
	message = append(message, '\n')
	began := time.Now()
	if _, err = c.in.Write(message); err == nil {
		reply, err = c.out.ReadSlice('\n')
	}
	took = time.Since(began)
	if err != nil {
		said, _ := os.ReadFile(c.log)
		return nil, 0, fmt.Errorf("%s: %w\n%s", method, err, said)
	}
	return reply, took, nil
}

// toolCall is the params of tools/call.
type toolCall struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
}

func (c *client) call(call toolCall) (answer, error) {
	reply, took, err := c.request("tools/call", call)
	if err != nil {
		return answer{}, err
	}
	var message struct {
		ID     int
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	if json.Unmarshal(reply, &message) != nil || message.ID != c.requests || message.Result.IsError || len(message.Result.Content) == 0 {
		return answer{}, fmt.Errorf("%s failed: %.500s", call.Name, bytes.TrimSpace(reply))
	}
	a := answer{took: took}
	for _, block := range message.Result.Content {
		a.data, a.bytes = block.Text, a.bytes+len(block.Text)
	}
	return a, nil
}

// peakMegabytes returns the most memory that the server has held, or 0 where there is no /proc.
func (c *client) peakMegabytes() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.process.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / 1e6
}

// close ends the server's input, and kills it if that does not end it.
func (c *client) close() {
	_ = c.in.Close()
	defer time.AfterFunc(5*time.Second, func() { _ = c.process.Process.Kill() }).Stop()
	_ = c.process.Wait()
}
