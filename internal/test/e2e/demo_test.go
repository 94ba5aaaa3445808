//go:build slow

package e2e_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"schemawatch/internal/test/browsertest"
)

// TestDemoScreens also takes the manual's screenshots, for make screenshots.
func TestDemoScreens(t *testing.T) {
	t.Parallel()
	dir := cmp.Or(os.Getenv("SCHEMAWATCH_SCREENSHOTS"), t.TempDir())
	require.NoError(t, os.MkdirAll(dir, 0o755))
	p := newPerson(t, newProduct(t).Serve("--demo"))
	shoot := func(name string) {
		browsertest.Eval[bool](p.Browser, `document.querySelector(".demo-banner").remove();
			new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
		p.Screenshot(filepath.Join(dir, name+".png"))
	}
	p.visit("/")
	p.sees("Failing 8 tables", "7 tables", "stock_oslo")
	shoot("overview")
	p.visit("/rules/1")
	p.sees("would have")
	shoot("rule-editor")
	p.visit("/datasets/1/scans")
	p.Follow("main tbody a")
	p.follow("lineitem")
	p.sees("Deleted", "Added", "Type changed", "Moved", "supplier_volume")
	shoot("check-details")

	p.visit("/")
	p.press("Drop a column")
	p.sees("Re-run", "Fail 1 result", "placed_at")
}

func TestTheDemoWorksWithoutJavaScript(t *testing.T) {
	t.Parallel()
	p := newPerson(t, newProduct(t).Serve("--demo"))
	p.DisableJavaScript()
	p.visit("/")
	p.press("Drop a column")
	p.sees("Re-run", "Fail 1 result", "placed_at")
}
