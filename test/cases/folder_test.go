package cases

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// preparedCase is a case whose inputs have been made.
type preparedCase struct {
	header
	box *harness.Sandbox
	// inputs is a copy of the working folder as prepare left it.
	inputs string
	// plainSums is the files in same as the build with no shim made them, once that has run.
	plainSums map[string][sha256.Size]byte
}

func prepare(t *testing.T, file, variant string) *preparedCase {
	t.Helper()
	h := readHeader(t, file, variant)
	h.meetNeeds(t)
	c := &preparedCase{header: h, box: harness.New(t)}
	c.box.UseToolkit(t, harness.Toolkit(t, h.cuda))
	c.box.Env["CASE"], c.box.Env["variant"] = file, variant
	c.mustPass(t, "prepare")
	c.inputs = c.box.Path("../prepared")
	c.box.MustRun(t, harness.Plain, `cp -a . "$1"`, c.inputs)
	return c
}

// restore lets every build start from the prepared inputs, at the same path.
func (c *preparedCase) restore(t *testing.T) {
	t.Helper()
	c.box.MustRun(t, harness.Plain, `cd /; rm -rf "$2"; cp -a "$1" "$2"`, c.inputs, c.box.Dir)
}

// step runs one function of the case in a shell of its own.
func (c *preparedCase) step(t *testing.T, mode harness.Mode, function string) harness.Result {
	t.Helper()
	c.box.Env["CASE_PORT"] = freePort(t)
	return c.box.Run(t, mode, `. "$CASE"; environment; "$1"`, function)
}

// mustPass runs a function with no shim, and ends the test if it fails.
func (c *preparedCase) mustPass(t *testing.T, function string) {
	t.Helper()
	if result := c.step(t, harness.Plain, function); !result.OK() {
		t.Fatalf("%s fails: %s", function, result)
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	listener := harness.Must(net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
	harness.Check(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func (c *preparedCase) sums(t *testing.T) map[string][sha256.Size]byte {
	t.Helper()
	sums := map[string][sha256.Size]byte{}
	for _, name := range c.same {
		sums[name] = sha256.Sum256([]byte(c.box.Read(t, name)))
	}
	return sums
}

// wantInputsUnchanged compares the prepared objects, libraries and response files, outside the
// build folder "out".
func (c *preparedCase) wantInputsUnchanged(t *testing.T) {
	t.Helper()
	harness.Check(t, fs.WalkDir(os.DirFS(c.inputs), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "out":
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains([]string{".o", ".a", ".so", ".rsp"}, filepath.Ext(name)):
			before := harness.Must(os.ReadFile(filepath.Join(c.inputs, name)))(t)
			if after, err := os.ReadFile(c.box.Path(name)); err != nil || !bytes.Equal(before, after) {
				t.Errorf("the input %s was changed or removed", name)
			}
		}
		return nil
	}))
}
