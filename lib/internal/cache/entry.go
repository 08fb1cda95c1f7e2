package cache

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"syscall"
)

// An entry's file contains the magic, a checksum of the key and of all that
// follows, the length of the label, the label and the content.
const (
	magic             = "drydock\x01"
	checksumOffset    = len(magic)
	labelLengthOffset = checksumOffset + 4
	labelOffset       = labelLengthOffset + 2
	maxLabelBytes     = 1024
)

// nonBlockingFlag avoids the four system calls with which package os switches a file to
// non-blocking mode and back. It has no other effect on a regular file.
const nonBlockingFlag = syscall.O_NONBLOCK

// inlineThreshold is the size under which copying content costs less than a second write.
const inlineThreshold = 16 << 10

func writeEntry(w io.Writer, key, label string, content []byte) (size int64, err error) {
	label = label[:min(len(label), maxLabelBytes)]
	var inline []byte
	if len(content) < inlineThreshold {
		inline, content = content, nil
	}
	head := make([]byte, labelOffset, labelOffset+len(label)+len(inline))
	copy(head, magic)
	binary.LittleEndian.PutUint16(head[labelLengthOffset:], uint16(len(label)))
	head = append(append(head, label...), inline...)
	binary.LittleEndian.PutUint32(head[checksumOffset:], computeChecksum(key, head[labelLengthOffset:], content))
	if _, err = w.Write(head); err == nil && len(content) > 0 {
		_, err = w.Write(content)
	}
	return int64(len(head) + len(content)), err
}

func readEntry(r io.Reader, size int64, key string) (content []byte, ok bool) {
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, false
	}
	label, ok := parseLabel(data)
	if !ok || binary.LittleEndian.Uint32(data[checksumOffset:]) != computeChecksum(key, data[labelLengthOffset:], nil) {
		return nil, false
	}
	return data[labelOffset+len(label):], true
}

// parseLabel returns the label from the header in data. ok is false if data does not start with an entry header.
func parseLabel(data []byte) (label []byte, ok bool) {
	if len(data) < labelOffset || string(data[:checksumOffset]) != magic {
		return nil, false
	}
	end := labelOffset + int(binary.LittleEndian.Uint16(data[labelLengthOffset:]))
	if end > len(data) {
		return nil, false
	}
	return data[labelOffset:end], true
}

func computeChecksum(key string, head, tail []byte) uint32 {
	sum := crc32.ChecksumIEEE([]byte(key))
	return crc32.Update(crc32.Update(sum, crc32.IEEETable, head), crc32.IEEETable, tail)
}
