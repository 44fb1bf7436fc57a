package loadcheck

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/test/harness"
)

func TestTraceOfTheRealLoader(t *testing.T) {
	box := harness.New(t)
	harness.Need(t, "gcc")
	box.MustRun(t, harness.Plain, `. "$CASES/standins.sh"
		shared good.so f; shared libgone.so g; shared needy.so f g libgone.so; rm libgone.so; shared lacking.so f absent
		echo 'void *dlopen(char *, int); int main(int n, char **v) { while (*++v) dlopen(*v, 2); }' | gcc -xc - -o opener
		LD_DEBUG=files,libs ./opener ./good.so ./needy.so libnowhere.so ./lacking.so ./good.so 2>trace`)
	got := lists.Map(readTrace(strings.NewReader(box.Read(t, "trace"))), func(f failedLoad) string {
		return fmt.Sprint(f.file, f.notFound, f.symbol, slices.Contains(f.before, "./good.so"))
	})
	if want := []string{"./needy.so[libgone.so]true", "[libnowhere.so]true", "./lacking.so[]absenttrue"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
