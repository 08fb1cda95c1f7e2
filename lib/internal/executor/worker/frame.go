package worker

import (
	"bufio"
	"encoding/binary"
	"io"
)

// frameType identifies the payload of a frame.
type frameType byte

const (
	// To the worker.
	blobFrame   frameType = iota // a digest, then the content
	bundleFrame                  // a bundle's encoded files
	jobFrame                     // an encoded job

	// From the worker.
	resultFrame  // the job's result
	timeoutFrame // the job passed its time limit, and the worker is exiting
)

// frame is one message between the parent and a worker. ID associates a result with its job.
type frame struct {
	Type    frameType
	ID      uint32
	Payload []byte
}

const (
	frameHeaderSize = 1 + 4 + 8
	pipeBufferSize  = 64 << 10
)

// writeFrame writes a frame whose payload is the concatenation of parts. A write error is returned by the next w.Flush.
func writeFrame(w *bufio.Writer, kind frameType, id uint32, parts ...[]byte) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	header := binary.LittleEndian.AppendUint32(append(w.AvailableBuffer(), byte(kind)), id)
	_, _ = w.Write(binary.LittleEndian.AppendUint64(header, uint64(size)))
	for _, part := range parts {
		_, _ = w.Write(part)
	}
}

func readFrame(r *bufio.Reader) (frame, error) {
	var header [frameHeaderSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return frame{}, err
	}
	f := frame{frameType(header[0]), binary.LittleEndian.Uint32(header[1:]), make([]byte, binary.LittleEndian.Uint64(header[5:]))}
	_, err := io.ReadFull(r, f.Payload)
	return f, err
}
