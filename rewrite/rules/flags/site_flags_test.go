package flags

import (
	"testing"

	"github.com/linkshim/linkshim/rewrite/api"
	"github.com/linkshim/linkshim/test/ruletest"
)

func TestSiteFlags(t *testing.T) {
	bench := ruletest.New(t, `shared libgpu.so f cudaMalloc; shared libplain.so f`)
	bench.Check(&SiteFlags,
		ruletest.Case{Line: `gcc a.o -lcudart`, BeforeRun: true, Settings: api.Options{LinkFlags: []string{"-O1", "-Wl,-s"}}, Want: `-lcudart -O1 -Wl,-s$`},
		ruletest.Case{Line: `ld a.o -L. -lgpu`, BeforeRun: true, Settings: api.Options{LinkFlags: []string{"-O1", "-Wl,-s"}}, Want: `-lgpu -s$`},
		ruletest.Case{Line: `gcc a.o -L. -lplain`, BeforeRun: true, Settings: api.Options{LinkFlags: []string{"-O1"}}},
		ruletest.Case{Line: `ld a.o -lcudart`, BeforeRun: true, Settings: api.Options{LinkFlags: []string{"-pipe"}}},
	)
}
