package gitdir

import (
	"io/fs"
	"syscall"
)

func identity(info fs.FileInfo) (changed timestamp, inode uint32, known bool) {
	if s, ok := info.Sys().(*syscall.Stat_t); ok {
		return timestamp{uint32(s.Ctimespec.Sec), uint32(s.Ctimespec.Nsec)}, uint32(s.Ino), true
	}
	return timestamp{}, 0, false
}
