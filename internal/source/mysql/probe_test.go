package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"schemawatch/internal/source"
	"schemawatch/internal/test/sourcetest"
)

func TestADroppedDatabaseIsToldFromLostRights(t *testing.T) {
	onEach(t, func(t *testing.T, on target) {
		db, dropped, revoked := on.database(t), on.database(t, "CREATE TABLE t (a int)"), on.database(t, "CREATE TABLE t (a int)")
		byPattern := "`" + strings.ReplaceAll(dropped.Name, "_", `\_`) + "%`"
		user, connection := db.account(t, "REFERENCES ON "+db.Name+".*", "REFERENCES ON "+byPattern+".*", "REFERENCES ON "+revoked.Name+".*")
		db.Exec(t, "DROP DATABASE "+dropped.Name, "REVOKE REFERENCES ON "+revoked.Name+".* FROM "+user)
		reader := sourcetest.Open(t, connection)
		assert.ErrorIs(t, sourcetest.Probe(t, reader, dropped.Name, "t"), source.ErrSchemaDropped)
		hidden := sourcetest.Probe(t, reader, revoked.Name, "t")
		assert.ErrorContains(t, hidden, "has no rights")
		assert.NotErrorIs(t, hidden, source.ErrSchemaDropped)
	})
}
