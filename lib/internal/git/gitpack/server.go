// Package gitpack fetches single commits from Git servers, as packs that are read in memory.
//
// It implements upload-pack with go-git's codecs and a [transport.Client], because go-git's transports are registered globally.
package gitpack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/transport"
)

// Server is a remote repository and its ref advertisement. It is safe for concurrent use.
type Server struct {
	client   *transport.Client
	location access.Location
	// base is the repository's URL after redirects, and nil over SSH.
	base *url.URL
	refs *packp.AdvRefs
}

// ErrNeedsHistory reports that the server does not allow fetching a commit by ID.
var ErrNeedsHistory = errors.New("the server does not send single commits")

const uploadPackService = "git-upload-pack"

// Connect asks a repository for its references.
func Connect(ctx context.Context, client *transport.Client, repoURL string) (*Server, error) {
	location, err := access.Parse(repoURL)
	if err != nil {
		return nil, err
	}
	s := &Server{client: client, location: location, refs: packp.NewAdvRefs()}
	var advertisement []byte
	if location.Scheme == access.SSH {
		advertisement, err = s.runSSH(ctx, "", pktline.FlushPkt)
	} else {
		advertisement, err = s.advertiseHTTP(ctx, repoURL)
	}
	if err != nil {
		return nil, err
	}
	err = s.refs.Decode(bytes.NewReader(advertisement))
	if serverErr, ok := errors.AsType[*pktline.ErrorLine](err); ok {
		return nil, fmt.Errorf("the server reported %q", serverErr.Text)
	}
	switch {
	case errors.Is(err, packp.ErrEmptyAdvRefs), err == nil && s.refs.IsEmpty():
		return nil, errors.New("the repository has no commit")
	case err != nil:
		return nil, errors.New("the response is not from a Git server with SHA-1 objects; check the URL, and the credentials if it leads to a login page")
	}
	return s, nil
}

func (s *Server) advertiseHTTP(ctx context.Context, repoURL string) ([]byte, error) {
	base, err := url.Parse(repoURL)
	if err != nil {
		return nil, transport.DescribeError(err)
	}
	refs := base.JoinPath("info/refs")
	refs.RawQuery = strings.TrimPrefix(base.RawQuery+"&service="+uploadPackService, "&")
	response, err := s.sendHTTP(ctx, refs, "", nil)
	if err != nil {
		return nil, err
	}
	s.base = response.URL.JoinPath("../..")
	s.base.RawQuery = base.RawQuery
	return response.Body, nil
}

func (s *Server) sendHTTP(ctx context.Context, target *url.URL, protocol string, body []byte) (transport.Response, error) {
	// Some servers use the smart protocol only if the User-Agent starts with "git/".
	header := http.Header{"User-Agent": {"git/2.0"}}
	if protocol != "" {
		header.Set("Git-Protocol", protocol)
	}
	if body != nil {
		header.Set("Content-Type", "application/x-"+uploadPackService+"-request")
		header.Set("Accept", "application/x-"+uploadPackService+"-result")
	}
	return s.client.Do(ctx, transport.Request{URL: target, Header: header, Body: body, TokenAsPassword: true})
}

func (s *Server) runSSH(ctx context.Context, protocol string, input []byte) ([]byte, error) {
	path := s.location.Path
	if strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	if strings.HasPrefix(path, "-") || strings.ContainsAny(path, "'\\\n") {
		return nil, errors.New("the repository's path contains characters that are unsafe in an SSH command")
	}
	return s.client.Run(ctx, s.location, transport.Command{Line: uploadPackService + " '" + path + "'", GitProtocol: protocol, Input: input})
}

// Fetch returns a pack with the commit and its tree, and with no history where the server allows that.
// commit may also be the ID of an annotated tag.
func (s *Server) Fetch(ctx context.Context, commit plumbing.Hash) (*Pack, error) {
	want, advertised := s.findAdvertisedTip(commit)
	data, err := s.requestPack(ctx, []plumbing.Hash{want}, s.refs.Capabilities.Supports(capability.Shallow))
	// Many HTTP servers send any commit without advertising the capability. Over SSH a ref may have moved since Connect.
	mayReject := !s.refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) && (!advertised || s.base == nil)
	mayBeRejection := func(err error) bool { return err != nil && ctx.Err() == nil && !transport.IsLimitExceeded(err) }
	if mayBeRejection(err) && (mayReject || !advertised) {
		dataV2, errV2 := s.requestPackV2(ctx, commit)
		if !mayBeRejection(errV2) {
			data, err = dataV2, errV2
		} else if mayReject {
			err = ErrNeedsHistory
		}
	}
	if err != nil {
		return nil, err
	}
	return indexPack(data, s.client.MaxBytes())
}

// FetchHistory fetches a pack of every object reachable from HEAD, the branches and the tags.
func (s *Server) FetchHistory(ctx context.Context) (*Pack, error) {
	var wants []plumbing.Hash
	if s.refs.Head != nil {
		wants = append(wants, *s.refs.Head)
	}
	for name, id := range s.refs.References {
		if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
			wants = append(wants, id)
		}
	}
	plumbing.HashesSort(wants)
	data, err := s.requestPack(ctx, slices.Compact(wants), false)
	if err != nil {
		return nil, err
	}
	return indexPack(data, s.client.MaxBytes())
}

// requestPack requests a pack in protocol version 0.
func (s *Server) requestPack(ctx context.Context, wants []plumbing.Hash, shallow bool) ([]byte, error) {
	request := packp.NewUploadPackRequestFromCapabilities(s.refs.Capabilities)
	request.Wants = wants
	request.Capabilities.Delete(capability.ThinPack)
	if shallow {
		request.Depth = packp.DepthCommits(1)
		if err := request.Capabilities.Set(capability.Shallow); err != nil {
			return nil, err
		}
	}
	var body bytes.Buffer
	if err := request.UploadRequest.Encode(&body); err != nil {
		return nil, err
	}
	if err := pktline.NewEncoder(&body).EncodeString("done\n"); err != nil {
		return nil, err
	}
	output, err := s.sendUploadPackRequest(ctx, "", body.Bytes())
	if err != nil {
		return nil, err
	}
	response := bytes.NewReader(output)
	if s.base == nil { // Each SSH session starts with the references.
		if err := packp.NewAdvRefs().Decode(response); err != nil {
			return nil, err
		}
	}
	data, err := extractPack(request, response)
	if serverErr, ok := errors.AsType[*pktline.ErrorLine](err); ok {
		return nil, fmt.Errorf("the server reported %q; check that the revision was pushed", serverErr.Text)
	} else if err != nil {
		return nil, fmt.Errorf("the server's response is corrupt or incomplete; try again (%w)", err)
	}
	return data, nil
}

// sendUploadPackRequest returns the server's response to request. protocol is protocolV2, or "" for version 0.
func (s *Server) sendUploadPackRequest(ctx context.Context, protocol string, request []byte) ([]byte, error) {
	if s.base == nil {
		return s.runSSH(ctx, protocol, request)
	}
	response, err := s.sendHTTP(ctx, s.base.JoinPath(uploadPackService), protocol, request)
	return response.Body, err
}

// extractPack returns the pack data of an upload-pack response, without sideband framing.
func extractPack(request *packp.UploadPackRequest, responseBody *bytes.Reader) ([]byte, error) {
	pack := bytes.NewBuffer(make([]byte, 0, responseBody.Len()+bytes.MinRead))
	response := packp.NewUploadPackResponse(request)
	if err := response.Decode(io.NopCloser(responseBody)); err != nil {
		return nil, err
	}
	var r io.Reader = response
	if request.Capabilities.Supports(capability.Sideband64k) {
		r = sideband.NewDemuxer(sideband.Sideband64k, r)
	} else if request.Capabilities.Supports(capability.Sideband) {
		r = sideband.NewDemuxer(sideband.Sideband, r)
	}
	_, err := pack.ReadFrom(r)
	return pack.Bytes(), err
}
