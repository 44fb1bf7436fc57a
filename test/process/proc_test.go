package process

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// sessionOf returns the session of a process, or "" if it has ended.
func sessionOf(pid string) string {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return ""
	}
	// After the name come the state, the parent, the group and the session.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 4 || fields[0] == "Z" {
		return ""
	}
	return fields[3]
}

func running(pid string) bool {
	return sessionOf(pid) != ""
}

// session lists the running processes of a leader's session.
func session(t *testing.T, leader int) []string {
	t.Helper()
	var members []string
	for _, entry := range harness.Must(os.ReadDir("/proc"))(t) {
		if sessionOf(entry.Name()) == strconv.Itoa(leader) {
			members = append(members, entry.Name())
		}
	}
	return members
}
