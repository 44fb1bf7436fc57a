package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestStringABI(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9
		printf '#include <string>\nvoid run(std::string) {}' | g++ -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 -xc++ - -o libold.so
		printf '#include <string>\nvoid run(long) {}' | g++ -shared -fPIC -xc++ - -o libother.so
		printf '#include <string>\nvoid run(std::string); int main() { run(""); }' | g++ -c -xc++ - -o main.o`)
	bench.Check(&StringABI,
		ruletest.Case{Line: `g++ main.o libold.so -Lcuda/lib64 -lcudart`, Want: `fix: compile main.o with -D_GLIBCXX_USE_CXX11_ABI=0`},
		ruletest.Case{Line: `g++ main.o libother.so -Lcuda/lib64 -lcudart`},
	)
}
