//go:build !linux && !darwin

package gitdir

import "io/fs"

// identity returns a file's change time and inode, where the system has them.
func identity(fs.FileInfo) (changed timestamp, inode uint32, known bool) {
	return timestamp{}, 0, false
}
