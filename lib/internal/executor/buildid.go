package executor

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
)

// GetBuildID returns a unique identifier of this build, or "" on an error. The Go linker writes a hash of the program near the start
// of the executable.
var GetBuildID = sync.OnceValue(func() string {
	const headSize = 64 << 10
	name, err := os.Executable()
	if err != nil {
		return ""
	}
	executable, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer executable.Close()
	h := sha256.New()
	if _, err := io.CopyN(h, executable, headSize); err != nil {
		return ""
	}
	info, _ := debug.ReadBuildInfo()
	_, _ = fmt.Fprint(h, info)
	return string(h.Sum(nil))
})
