//go:build slow

package e2e_test

import (
	"database/sql"
	"net/http"
	"testing"

	"schemawatch/internal/alert/channel"
	"schemawatch/internal/source/engines"

	sqlite "github.com/libtnb/sqlite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryPageOfTheDemoIsUsable(t *testing.T) {
	t.Parallel()
	p := newPerson(t, newProduct(t).Serve("--demo"))
	assert.Greater(t, p.crawl(p.audit, "/", "/tables?q=id"), 35)
}

func TestEveryPageOfAnEmptyStoreIsUsable(t *testing.T) {
	t.Parallel()
	// The provider is not asked until someone signs in with it.
	server := newProduct(t).Serve("--oidc-issuer", "https://id.example.com", "--oidc-client-id", "schemawatch")
	p := newPerson(t, server)
	p.visit("/")
	p.inspect("no admin yet")
	p.Open(server.SetupLink)
	p.inspect("/join")
	p.join(server.SetupLink, "ann@example.com")
	forms := formOfEachEngineAndChannel()
	assert.Greater(t, p.crawl(p.audit, append(forms, "/")...), len(forms)+13)
	p.signOut()
	p.audit("/login")
}

// formOfEachEngineAndChannel lists pages that a crawl would take for one kind.
func formOfEachEngineAndChannel() (paths []string) {
	for _, engine := range engines.Offered() {
		paths = append(paths, "/sources/new?engine="+string(engine.ID))
	}
	for _, kind := range channel.Kinds() {
		paths = append(paths, "/settings/channels/new?kind="+string(kind.ID))
	}
	return paths
}

func TestASaveThatWouldLoseSomethingAsksInAUsableWay(t *testing.T) {
	t.Parallel()
	p := newPerson(t, newProduct(t).Serve("--demo"))
	other := p.colleague()
	p.visit("/rules/1")
	other.visit("/rules/1")
	other.fill("Name", "Their name")
	other.follow("Save")

	p.press("Tables, description and tags")
	p.press("Enabled")
	p.follow("Save")
	p.sees("changed this after you opened it")
	p.inspectInPassing("newer revision")
	p.follow("Save")
	p.sees("no longer watched", "lineitem")
	p.inspectInPassing("losses")
	p.follow("Save and close incidents")
	p.sees("The rule is saved.")
	p.visit("/incidents?q=lineitem")
	assert.NotContains(t, p.Text("main"), "Review")
}

func TestErrorPagesAreUsableAndSayWhatToDo(t *testing.T) {
	t.Parallel()
	product := newProduct(t)
	p := firstAdmin(t, product)
	link := p.invite("Viewer")
	p.signOut()
	p.join(link, "")
	store := must(sql.Open(sqlite.DriverName, product.Location.File()+"?_pragma=busy_timeout(60000)"))(t)
	must(store.Exec("DROP TABLE change_counts"))(t)
	require.NoError(t, store.Close())

	for _, page := range []struct {
		path   string
		status int
		advice string
	}{
		{"/sources/new", http.StatusForbidden, "Ask an admin"},
		{"/nowhere", http.StatusNotFound, "Check it for a typing mistake"},
		{"/changes", http.StatusInternalServerError, "in the server's log"},
	} {
		p.visit(page.path)
		assert.Equal(t, page.status, p.status())
		assert.Contains(t, p.Text("main"), page.advice)
		p.inspect(page.path)
	}
	assert.Len(t, p.TakeErrors(), 1, "only the 500 itself is in the console")
}
