package harness

import "testing"

// fakeSource is a program that runs SCRIPT. The loader hook leaves a script of its own alone.
const fakeSource = `#include <unistd.h>
int main(int argc, char** argv) { return execv(SCRIPT, argv); }`

// FakeTool puts a program of that name first on PATH, which does what the bash script says.
func (s *Sandbox) FakeTool(t testing.TB, name, script string) {
	t.Helper()
	s.Write(t, "fake/"+name+".sh", "#!/bin/bash\n"+script+"\n")
	s.MustRun(t, Plain, `mkdir -p fake/bin; chmod +x "fake/$1.sh"
		/usr/bin/gcc -DSCRIPT="\"$PWD/fake/$1.sh\"" -xc - -o "fake/bin/$1" <<<"$2"`, name, fakeSource)
	s.PrependPath(s.Path("fake/bin"))
}
