package recipe

import (
	"strings"
	"testing"
)

// In each line, + marks where the shim belongs.
func TestShimGoesBeforeCommandsOnly(t *testing.T) {
	for _, marked := range []string{
		`+/c/nvcc a.cu`,
		`cd x && A=1 +"$C"/bin/nvcc a.cu | tee log; +'/c d/nvcc' b.cu`,
		`if true; then v=$(+"$C/nvcc" -V); fi`,
		"v=`+/c/nvcc -V` && \\\n +/usr/bin/ccache /c/nvcc a.cu",
		`+/c/nvcc -DV="$(+/c/nvcc -V)" é.cu && +/c/nvcc`,
		`echo /c/nvcc "; /c/nvcc" >/c/nvcc # ; /c/nvcc`,
		"cat <<END\n/c/nvcc a.cu\nEND",
		`env -i A=/c/nvcc nice -n 5 /c/nvcc; nice -n 5 +/c/nvcc; env A="$B" +ccache /c/nvcc; env`,
		`nvcc() { /c/nvcc "$@"; }; nvcc a.cu`,
		`case x in /c/nvcc) ;; esac`,
		`${prefix}nvcc a.cu; /c/nvcc_wrapper a.cu; $NVCC a.cu; "" a.cu`,
		`/c/nvcc 'never closed`,
	} {
		if got, want := withShim(strings.ReplaceAll(marked, "+", ""), "/s"), strings.ReplaceAll(marked, "+", "/s "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
