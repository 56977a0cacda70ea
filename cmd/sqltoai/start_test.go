package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkStart times the built program from its start to its first masked result over MCP, with the handshake
// and the list of tools. The demo exists already. Peak memory is reported on Linux.
func BenchmarkStart(b *testing.B) {
	program := filepath.Join(b.TempDir(), "sqltoai.exe")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	freshHome(b)
	firstResult(b, program)
	var peak float64
	var cpu time.Duration
	for b.Loop() {
		megabytes, ended := firstResult(b, program)
		peak, cpu = max(peak, megabytes), cpu+ended.UserTime()+ended.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(peak, "peak-MB")
}

func firstResult(b *testing.B, program string) (peakMB float64, ended *os.ProcessState) {
	process := exec.Command(program, "--mcp")
	in, _ := process.StdinPipe()
	out, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		b.Fatal(err)
	}
	replies := bufio.NewReader(out)
	for _, request := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"benchmark","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"sql_execute_query","arguments":{"query":"SELECT TOP 5 * FROM dbo.Customers"}}}`,
	} {
		_, _ = io.WriteString(in, request+"\n") // a failure shows as a missing reply
		if reply, err := replies.ReadString('\n'); err != nil || strings.Contains(reply, "[SQL-AI-") {
			b.Error(reply, err)
		}
	}
	b.StopTimer()
	defer b.StartTimer()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Process.Pid))
	_, kilobytes, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(kilobytes, &peakMB)
	in.Close()
	if err := process.Wait(); err != nil {
		b.Fatal(err)
	}
	return peakMB / 1024, process.ProcessState
}
