package loading

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestUnusableLibrary(t *testing.T) {
	bench := ruletest.New(t, `shared whole/libx.so x; shared top.so f x whole/libx.so; mkdir empty cut; : >empty/libx.so
		head -c 5000 whole/libx.so >cut/libx.so`)
	bench.CheckFile(&UnusableLibrary, "top.so", `stops at empty/libx.so.*put whole/libx.so in its place`, "LD_LIBRARY_PATH=empty:whole")
	bench.CheckFile(&UnusableLibrary, "top.so", `stops at cut/libx.so, which is damaged.*again$`, "LD_LIBRARY_PATH=cut")
	bench.CheckFile(&UnusableLibrary, "top.so", "", "LD_LIBRARY_PATH=whole:empty")
}
