//go:build slow

package e2e_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/test/browsertest"
	"schemawatch/internal/test/e2e"
	"schemawatch/internal/test/testserver"
)

// jobs does all that people come for, from an empty store to the last deletion.
type jobs struct {
	person
	prod, dev *testserver.Database
	// reached is called on pages that only a form leads to, which no crawl finds.
	reached func(name string)
}

func startJobs(t *testing.T, prepare func(*person)) jobs {
	j := jobs{prod: testserver.SQLite(t), dev: testserver.SQLite(t)}
	j.prod.Exec(t, "CREATE TABLE orders (id int, total int); CREATE TABLE items (id int); CREATE TABLE refunds (id int)")
	j.dev.Exec(t, "CREATE TABLE orders (id text)")
	// A test's temporary folders share a parent.
	server := newProduct(t).Serve("--sqlite-dir", filepath.Dir(t.TempDir()))
	j.person = newPerson(t, server)
	prepare(&j.person)
	j.join(server.SetupLink, "ann@example.com")
	return j
}

func TestTheMainJobsWorkWithoutJavaScript(t *testing.T) {
	t.Parallel()
	j := startJobs(t, func(p *person) { p.DisableJavaScript() })
	j.reached = j.inspectWithoutJavaScript
	j.doAll()
}

func TestTheMainJobsWorkByKeyboardAlone(t *testing.T) {
	t.Parallel()
	j := startJobs(t, func(p *person) { p.byKeyboard = true })
	j.reached = j.inspectInPassing
	j.doAll()
}

func (j jobs) doAll() {
	j.addSource("shop", "Prod", j.prod.URL)
	j.makeDatasetAndRule()
	j.addChannelAndWindow()
	j.dealWithOneIncident()
	j.dealWithManyIncidents()
	j.importRules()
	j.compareSources()
	j.makeTokenAndInvitation()
	j.deleteAll()
}

func (j jobs) makeDatasetAndRule() {
	j.reached("source saved")
	j.follow("Choose tables")
	j.fill("Name", "Shop")
	j.follow("Save and add a rule")
	j.reached("dataset refused")
	j.press("Tick all")
	j.sees("3 of 3 tables")
	// The steps that follow count the scans.
	j.press("Live")
	j.follow("Save and add a rule")
	j.fill("Name", "Guard")
	j.press("Preview")
	j.sees("nothing saved", "3 Pass")
	j.reached("rule previewed")
	j.follow("Save and run")
	j.sees("Scan 1 Pass", "First check")
	j.reached("first scan")
}

func (j jobs) addChannelAndWindow() {
	receiver := e2e.NewReceiver(j.t)
	j.addWebhook("ops", receiver.URL)
	j.sees("is saved", "Copy the signing secret")
	j.reached("channel saved")
	j.follow("Send test")
	j.sees("The test was sent")
	assert.Len(j.t, receiver.Attempts(), 1)

	j.follow("Maintenance")
	j.follow("Add window")
	j.sees("Active All datasets")
	j.follow("End now")
	j.follow("End window")
	j.sees("No maintenance windows")
}

func (j jobs) dealWithOneIncident() {
	j.prod.Exec(j.t, "ALTER TABLE orders DROP total; ALTER TABLE items ADD note text; ALTER TABLE refunds ADD note text")
	j.visit("/scans/1")
	j.press("Re-run")
	j.sees("Scan 2 Fail")
	j.reached("scan run again")
	j.visit("/")
	j.follow("Review orders")
	j.follow("Acknowledge")
	j.sees("Acknowledged by ann@example.com")
	j.reached("incident acknowledged")

	j.follow("scan 2")
	j.press("Accept change")
	j.fill("Note", "Planned")
	j.reached("accept dialog")
	j.find("[role=dialog] button", "Accept")
	j.Leave(j.useFound)
	j.sees("Closed: accepted", "Planned")
	j.reached("incident accepted")
}

func (j jobs) dealWithManyIncidents() {
	for _, button := range []string{"Acknowledge", "Accept"} {
		j.visit("/incidents")
		j.press("Select group 1, 2 tables")
		j.reached("incidents ticked")
		j.follow(button)
		j.sees("2 incidents")
	}
	j.sees("No open incidents")
}

func (j jobs) importRules() {
	j.visit("/import")
	j.fill("The file's text", "rules: [{assertion: change for schemas}]")
	j.follow("Preview")
	j.sees("Line 1")
	j.reached("import refused")
	j.fill("The file's text", "checks for orders:\n  - row_count > 0\n  - schema:\n      fail:\n        when required column missing: [id, total]\n")
	j.choose("Source", "shop")
	j.follow("Preview")
	j.sees("Will be created", "Left out")
	j.reached("import previewed")
	j.follow("Import")
	j.sees("The file is imported")
	j.press("Run now")
	if j.byKeyboard {
		j.sees("See scan 3")
		assert.Equal(j.t, "Run now", browsertest.Eval[string](j.Browser, "document.activeElement.innerText"), "the keyboard keeps its place")
	} else {
		j.sees("Scan 3 Failure")
	}
	j.reached("dataset run")
}

func (j jobs) compareSources() {
	j.addSource("shop", "Dev", j.dev.URL)
	j.visit("/sources")
	j.follow("Compare sources")
	j.follow("Compare")
	j.sees("Breaking changes 3 tables")
	j.reached("sources compared")
}

func (j jobs) makeTokenAndInvitation() {
	j.visit("/settings/tokens")
	j.fill("Name", "Pipeline")
	j.follow("Make token")
	j.sees("Copy the token")
	j.reached("token made")
	j.follow("Revoke Pipeline")
	j.follow("Revoke token")
	j.sees("No tokens yet")

	assert.Contains(j.t, j.invite("Editor"), "/join?")
	j.reached("invitation made")
	j.follow("Revoke")
	j.follow("Revoke invitation")
	j.sees("The invitation is revoked")
}

func (j jobs) deleteAll() {
	for _, step := range []struct{ path, link, button string }{
		{"/rules/1", "Delete rule", "Delete rule"},
		{"/datasets/1", "Delete", "Delete dataset"},
		{"/settings/channels", "Delete ops", "Delete channel"},
		{"/sources/1", "Delete", "Delete source"},
	} {
		j.visit(step.path)
		j.follow(step.link)
		j.sees("This cannot be undone")
		j.follow(step.button)
		j.sees("is deleted")
	}
}
