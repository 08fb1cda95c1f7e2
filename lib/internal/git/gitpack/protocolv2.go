package gitpack

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// protocolV2 is the value of the Git-Protocol header and of GIT_PROTOCOL that selects version 2.
const protocolV2 = "version=2"

// requestPackV2 requests the object id without history in protocol version 2, in which a server also sends
// objects that it does not advertise. go-git has no codec for that version.
func (s *Server) requestPackV2(ctx context.Context, id plumbing.Hash) ([]byte, error) {
	const delimiter = "0001"
	var request bytes.Buffer
	encoder := pktline.NewEncoder(&request)
	if err := encoder.EncodeString("command=fetch\n"); err != nil {
		return nil, err
	}
	request.WriteString(delimiter)
	if err := encoder.EncodeString("no-progress\n", "ofs-delta\n", "deepen 1\n", "want "+id.String()+"\n", "done\n", pktline.FlushString); err != nil {
		return nil, err
	}
	response, err := s.sendUploadPackRequest(ctx, protocolV2, request.Bytes())
	if err != nil {
		return nil, err
	}
	section, found := findPackfileSection(response)
	if !found {
		return nil, ErrNeedsHistory
	}
	return io.ReadAll(sideband.NewDemuxer(sideband.Sideband64k, bytes.NewReader(section)))
}

// findPackfileSection returns the packets that follow the "packfile" line of a version 2 response.
func findPackfileSection(response []byte) (section []byte, found bool) {
	const headerLength = 4
	for len(response) >= headerLength {
		length, err := strconv.ParseUint(string(response[:headerLength]), 16, 16)
		end := max(int(length), headerLength) // Flush and delimiter packets have only a header.
		if err != nil || end > len(response) {
			break
		}
		line := bytes.TrimSuffix(response[headerLength:end], []byte("\n"))
		if response = response[end:]; string(line) == "packfile" {
			return response, true
		}
	}
	return nil, false
}
