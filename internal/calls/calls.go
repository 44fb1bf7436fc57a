// Package calls records the tools that a build starts under linkshim run. The build's output is not
// read, so this is what shows how far a failed build got.
package calls

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/userdir"
)

// Call is the start of a tool, or the failure of a step of the build.
type Call struct {
	Dir     string
	IsNvcc  bool
	HasCUDA bool
	IsQuery bool
	Failed  bool
	Killed  bool
	// These are set for a query by a process that has loaded PyTorch. pip may delete that PyTorch before the run ends.
	TorchDir, TorchVersionFile string
	Env                        process.Environment
}

const fileName = "calls.jsonl"

// Record notes the start of a command in a run's folder. Outside a run, the folder is "".
func Record(folder string, cmd *command.Command) {
	if folder == "" {
		return
	}
	call := Call{IsNvcc: cmd.Tool().Grammar == command.Nvcc, IsQuery: cmd.Step() == command.Ask}
	call.HasCUDA = call.IsNvcc || cmd.MentionsCUDA()
	call.Dir, _ = syscall.Getwd()
	if call.IsQuery {
		call.describeTorch()
	}
	add(folder, call)
}

// RecordFailure notes that a compile or a link has failed. It is not for a configure test.
func RecordFailure(folder string, ending syscall.WaitStatus) {
	add(folder, Call{Failed: true, Killed: ending.Signal() == syscall.SIGKILL})
}

func (c *Call) describeTorch() {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", os.Getppid()))
	before, _, isLoaded := strings.Cut(string(maps), "/torch/_C.")
	if !isLoaded {
		return
	}
	line := before[strings.LastIndexByte(before, '\n')+1:] + "/torch"
	c.TorchDir = line[strings.IndexByte(line, '/'):]
	version, _ := os.ReadFile(filepath.Join(c.TorchDir, "version.py"))
	c.TorchVersionFile = string(version)
	// setup.py may have set these itself. Other variables may hold secrets.
	for _, name := range []string{"PATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "TORCH_CUDA_ARCH_LIST", "CUDA_VISIBLE_DEVICES"} {
		if value, isSet := os.LookupEnv(name); isSet {
			c.Env = c.Env.With(name, value)
		}
	}
}

func add(folder string, call Call) {
	if !userdir.IsOwn(folder) {
		return
	}
	if file, err := os.OpenFile(filepath.Join(folder, fileName), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(call)
		_ = file.Close()
	}
}

// Read returns the calls of a run, oldest first.
func Read(folder string) (all []Call) {
	text, _ := os.ReadFile(filepath.Join(folder, fileName))
	for line := range strings.Lines(string(text)) {
		if call := (Call{}); json.Unmarshal([]byte(line), &call) == nil {
			all = append(all, call)
		}
	}
	return all
}
