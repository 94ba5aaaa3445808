package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"

	"schemawatch/internal/lib/lists"
)

// The tokens that gitHub knows.
const (
	workflowToken = "workflow-token"
	forkToken     = "read-only-token"
	personsToken  = "persons-token"
)

type gitHubUser struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type gitHubComment struct {
	ID   int64      `json:"id"`
	Body string     `json:"body"`
	User gitHubUser `json:"user"`
}

var gitHubUsers = map[string]gitHubUser{
	"Bearer " + workflowToken: {"github-actions[bot]", "Bot"},
	"Bearer " + forkToken:     {"github-actions[bot]", "Bot"},
	"Bearer " + personsToken:  {"release", "User"},
}

// gitHub stands in, on loopback, for the part of GitHub's REST API that holds the comments of pull request 7 in team/shop.
type gitHub struct {
	URL      string
	mu       sync.Mutex
	comments []gitHubComment
}

func newGitHub(t *testing.T) *gitHub {
	g, mux := &gitHub{}, http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request, gitHubUser) (int, any){
		"GET /user":                                   g.user,
		"GET /repos/team/shop/issues/7/comments":      g.list,
		"POST /repos/team/shop/issues/7/comments":     g.write,
		"PATCH /repos/team/shop/issues/comments/{id}": g.write,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			status, body := gitHubError(http.StatusUnauthorized, "Bad credentials")
			if user, known := gitHubUsers[r.Header.Get("Authorization")]; known {
				status, body = answer(r, user)
			}
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	g.URL = server.URL
	return g
}

func gitHubError(status int, message string) (int, any) {
	return status, map[string]string{"message": message, "status": strconv.Itoa(status)}
}

const notAccessible = "Resource not accessible by integration"

func (g *gitHub) user(_ *http.Request, user gitHubUser) (int, any) {
	if user.Type == "Bot" {
		return gitHubError(http.StatusForbidden, notAccessible)
	}
	return http.StatusOK, user
}

func (g *gitHub) list(r *http.Request, _ gitHubUser) (int, any) {
	size, page := 30, 1
	_, _ = fmt.Sscan(r.FormValue("per_page"), &size)
	_, _ = fmt.Sscan(r.FormValue("page"), &page)
	size = min(size, 100)
	return http.StatusOK, append([]gitHubComment{}, lists.First(g.comments[min((page-1)*size, len(g.comments)):], size)...)
}

func (g *gitHub) write(r *http.Request, user gitHubUser) (int, any) {
	var sent gitHubComment
	switch err := json.NewDecoder(r.Body).Decode(&sent); {
	case r.Header.Get("Authorization") == "Bearer "+forkToken:
		return gitHubError(http.StatusForbidden, notAccessible)
	case err != nil || sent.Body == "" || utf8.RuneCountInString(sent.Body) > 65_536:
		return gitHubError(http.StatusUnprocessableEntity, "Validation Failed")
	case r.Method == http.MethodPost:
		return http.StatusCreated, g.add(user, sent.Body)
	}
	i := slices.IndexFunc(g.comments, func(c gitHubComment) bool { return strconv.FormatInt(c.ID, 10) == r.PathValue("id") })
	if i < 0 {
		return gitHubError(http.StatusNotFound, "Not Found")
	}
	g.comments[i].Body = sent.Body
	return http.StatusOK, g.comments[i]
}

func (g *gitHub) add(user gitHubUser, body string) gitHubComment {
	// Real ids are past 32 bits.
	g.comments = append(g.comments, gitHubComment{5_000_000_000 + int64(len(g.comments)), body, user})
	return g.comments[len(g.comments)-1]
}

func (g *gitHub) say(login, body string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.add(gitHubUser{login, "User"}, body)
}

// by lists what one account has written.
func (g *gitHub) by(login string) []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return lists.Map(lists.Keep(g.comments, func(c gitHubComment) bool { return c.User.Login == login }), func(c gitHubComment) string { return c.Body })
}

func (g *gitHub) byWorkflow() []string { return g.by("github-actions[bot]") }
