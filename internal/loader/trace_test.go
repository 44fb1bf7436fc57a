package loader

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
	t.Chdir(box.Dir)
	box.MustRun(t, harness.Plain, `. "$CASES/standins.sh"
		shared good.so f; shared libgone.so g; shared needy.so f g libgone.so; rm libgone.so; shared lacking.so f absent
		echo 'void *dlopen(char *, int); int main(int n, char **v) { while (*++v) dlopen(*v, 2); }' | gcc -xc - -o opener
		LD_DEBUG=files,libs ./opener ./good.so ./needy.so libnowhere.so ./lacking.so ./good.so 2>trace`)
	got := lists.Map(ReadTrace(strings.NewReader(box.Read(t, "trace"))), func(a FailedLoad) string {
		notFound := lists.Filter(a.Searches, func(s Search) bool { return s.Path == "" })
		names := lists.Map(notFound, func(s Search) string { return s.Name })
		return fmt.Sprint(a.File, names, a.Symbol, slices.Contains(a.AlreadyLoaded, "./good.so"))
	})
	if want := []string{"./needy.so[libgone.so]true", "[libnowhere.so]true", "./lacking.so[]absenttrue"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
