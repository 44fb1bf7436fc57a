package toolchain

import (
	"os"
	"path/filepath"
	"syscall"
)

// OthersCanWrite reports whether someone besides this user and root could replace the file.
// If anyOwner is set, the owners of the file and its folders count as trusted too.
func OthersCanWrite(path string, anyOwner bool) bool {
	dir := Resolved(filepath.Dir(path))
	file := Resolved(path)
	return isOpen(file, anyOwner, true) || isOpenDir(dir, anyOwner) || isOpenDir(filepath.Dir(file), anyOwner)
}

func isOpenDir(dir string, anyOwner bool) bool {
	// In a sticky folder such as /tmp others can add a file, but cannot replace our subfolder.
	for innermost := true; ; dir, innermost = filepath.Dir(dir), false {
		if isOpen(dir, anyOwner, innermost) {
			return true
		}
		if dir == "/" {
			return false
		}
	}
}

func isOpen(path string, anyOwner, evenIfSticky bool) bool {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return true
	}
	ownGroup := stat.Gid == 0 || int(stat.Gid) == os.Getegid() && os.Getegid() == os.Geteuid()
	writable := stat.Mode&0o002 != 0 || stat.Mode&0o020 != 0 && !ownGroup && !anyOwner
	return writable && (evenIfSticky || stat.Mode&syscall.S_ISVTX == 0) ||
		!anyOwner && stat.Uid != 0 && int(stat.Uid) != os.Geteuid()
}
