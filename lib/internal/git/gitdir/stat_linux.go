package gitdir

import (
	"io/fs"
	"syscall"
)

func getChangeTimeAndInode(info fs.FileInfo) (changed timestamp, inode uint32, known bool) {
	if s, ok := info.Sys().(*syscall.Stat_t); ok {
		return timestamp{uint32(s.Ctim.Sec), uint32(s.Ctim.Nsec)}, uint32(s.Ino), true
	}
	return timestamp{}, 0, false
}
