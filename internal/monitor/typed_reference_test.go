package monitor_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/test/testserver"
	"schemawatch/models"
)

func TestARefusedLoginSaysThatAReferenceWasNotResolved(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.Postgres15(t))
	w.table("orders", "id int")
	w.watch("[orders]", warnAny)
	account := loaded(url.Parse(w.db.NewAccount(t).URL))
	refusal := func(password string) string {
		account.User = url.UserPassword(account.User.Username(), password)
		w.point(account.String())
		return w.scan().Results[0].Detail.Message
	}
	assert.NotContains(t, refusal("wrong"), "reference")
	message := refusal("${env:SHOP_PASSWORD}")
	assert.Contains(t, message, "Only the command line resolves references")
	assert.NotContains(t, message, "SHOP_PASSWORD")
}
