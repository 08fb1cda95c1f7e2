//go:build install

package e2e

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

type author struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

var botAuthor = author{"github-actions[bot]", "Bot"}

// authorsByToken maps each token to its user. The last three tokens are read-only.
var authorsByToken = map[string]author{"workflow": botAuthor, "personal": {"maintainer", "User"}, "fork": botAuthor, "spent": botAuthor, "outage": botAuthor}

type comment struct {
	ID   int    `json:"id"`
	User author `json:"user"`
	Body string `json:"body"`
}

// commentThread is the comments of pull request 7. A comment's id is its position, from 1.
type commentThread struct {
	sync.Mutex
	comments []*comment
}

func (t *commentThread) add(user author, body string) *comment {
	t.comments = append(t.comments, &comment{len(t.comments) + 1, user, body})
	return t.comments[len(t.comments)-1]
}

// newAPIHandler fakes the endpoints of GitHub's REST API that the action calls.
func (t *commentThread) newAPIHandler() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, respond func(*http.Request, author, string) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			t.Lock()
			defer t.Unlock()
			token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			var requestBody comment
			var status int
			var response any
			switch isWrite := r.Method != http.MethodGet; {
			case authorsByToken[token] == author{}:
				status = http.StatusUnauthorized
			case isWrite && token == "fork":
				status, response = http.StatusForbidden, "Resource not accessible by integration"
			case isWrite && token == "spent":
				status, response = http.StatusForbidden, "API rate limit exceeded"
			case isWrite && token == "outage":
				status = http.StatusBadGateway
			case isWrite && (json.UnmarshalRead(r.Body, &requestBody) != nil || len(requestBody.Body) > 65536):
				status = http.StatusUnprocessableEntity
			default:
				status, response = respond(r, authorsByToken[token], requestBody.Body)
			}
			w.WriteHeader(status)
			_ = json.MarshalWrite(w, response)
		})
	}
	route("GET /user", func(_ *http.Request, user author, _ string) (int, any) {
		if user == botAuthor {
			return http.StatusForbidden, nil
		}
		return http.StatusOK, user
	})
	route("GET /repos/org/fleet/issues/7/comments", func(r *http.Request, _ author, _ string) (int, any) {
		size, page := min(must(strconv.Atoi(r.FormValue("per_page"))), 100), must(strconv.Atoi(r.FormValue("page")))
		return http.StatusOK, t.comments[min((page-1)*size, len(t.comments)):min(page*size, len(t.comments))]
	})
	route("POST /repos/org/fleet/issues/7/comments", func(_ *http.Request, user author, body string) (int, any) {
		return http.StatusCreated, t.add(user, body)
	})
	route("PATCH /repos/org/fleet/issues/comments/{id}", func(r *http.Request, _ author, body string) (int, any) {
		edited := t.comments[must(strconv.Atoi(r.PathValue("id")))-1]
		edited.Body = body
		return http.StatusOK, edited
	})
	return mux
}

func printComments(ts *testscript.TestScript, _ bool, _ []string) {
	t := ts.Value("thread").(*commentThread)
	t.Lock()
	defer t.Unlock()
	out := ts.Stdout()
	for _, c := range t.comments {
		fmt.Fprintf(out, "comment %d by %s: %s\n", c.ID, c.User.Login, c.Body)
	}
}

func addUnrelatedComments(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value("thread").(*commentThread)
	t.Lock()
	defer t.Unlock()
	for range must(strconv.Atoi(args[0])) {
		t.add(author{"stranger", "User"}, "<!-- drydock:drydock --> planted")
	}
}
