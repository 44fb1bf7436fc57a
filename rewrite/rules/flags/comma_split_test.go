package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestCommaSplit(t *testing.T) {
	bench := ruletest.New(t, `touch extra.o`)
	bench.Check(&CommaSplit,
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-z,now a.o`, Messages: "unrecognized option '-Wl'", Want: `=> -Xcompiler '?-Wl\\,-z\\,now`},
		ruletest.Case{Line: `nvcc -Xlinker -Wl,-z,now a.o`, Messages: "unrecognized option '-Wl'", Want: `=> -Xlinker -z -Xlinker now a.o`},
		ruletest.Case{Line: `nvcc -Xcompiler -fsanitize=address,undefined a.o`, Messages: "cannot find undefined", Want: `address\\,undefined`},
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-s,-O2 a.o`, Messages: "unrecognized option '-Wl'", Want: `^advice: .*either tool`},
		ruletest.Case{Line: `nvcc -Xcompiler '-Wl,-rpath,$HOME' a.o`, Messages: "unrecognized option '-Wl'"},
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-s,-g a.o`, Messages: "unrecognized option '-Wl'", Want: `^advice: .*either tool`},
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-s,-static a.o`, Messages: "unrecognized option '-Wl'", Want: `^advice: .*either tool`},
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-s,-gc-sections a.o`, Messages: "unrecognized option '-Wl'", Want: `^repair:`},
		ruletest.Case{Line: `nvcc -Xlinker -Wl,-s,-O2 a.o`, Messages: "unrecognized option '-Wl'", Want: `=> -Xlinker -s -Xlinker -O2 a.o$`},
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-z,now a.o`, Messages: "other", Want: `^repair:`},
		ruletest.Case{Line: `nvcc -Xlinker -Wp,-DX a.o`, Messages: "unrecognized option '-Wp'"},
		// A compile may have failed for another reason, and it runs no linker.
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-z,now -c k.cu`, Messages: "other"},
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-z,now -c k.cu`, Messages: "unrecognized option '-Wl'", Want: `^repair:`},
		ruletest.Case{Line: `nvcc -Xlinker -Wl,-z,now -c k.cu`, Messages: "unrecognized option '-Wl'"},
		// In these, the next word is no part of a value.
		ruletest.Case{Line: `nvcc -Xcompiler -fsanitize=address,extra.o a.o`, Messages: "other"},
		ruletest.Case{Line: `nvcc -Xcompiler -fsanitize=address,-fPIC a.o`, Messages: "other"},
		ruletest.Case{Line: `nvcc -Xcompiler -fsanitize=address absent.o`, Messages: "other"},
		ruletest.Case{Line: `nvcc a.o -Xcompiler -fsanitize=address`, Messages: "other"},
		ruletest.Case{Line: `nvcc -Xcompiler -fPIC,absent.o a.o`, Messages: "other"},
		ruletest.Case{Line: `nvcc -Xcompiler name=value,absent.o a.o`, Messages: "other"},
		ruletest.Case{Line: `nvcc -Xlinker --hash-style=gnu,absent.o a.o`, Messages: "other"},
	)
}
