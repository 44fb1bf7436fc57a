package loading

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestLoaderPath(t *testing.T) {
	bench := ruletest.New(t, `shared app/lib/libnear.so near; shared app/near.so f near app/lib/libnear.so
		shared far/away/libfar.so far; shared app/bin/far.so f far far/away/libfar.so
		shared narrow/libfar.so far '' -m32 -nostdlib`)
	bench.CheckFile(&LoaderPath, "app/bin/far.so", `narrow/libfar.so has 32 bits`, "LD_LIBRARY_PATH=narrow")
	bench.CheckFile(&LoaderPath, "app/near.so", `patchelf --add-rpath \S*\$ORIGIN/lib`)
	bench.CheckFile(&LoaderPath, "app/bin/far.so", `neither on the loader's path nor in a usual place`)
	bench.CheckFile(&LoaderPath, "app/bin/far.so", `fix: export LD_LIBRARY_PATH=far/away`, "LIBRARY_PATH=far/away")
	bench.CheckFile(&LoaderPath, "app/bin/far.so", "", "LD_LIBRARY_PATH=far/away")
}
