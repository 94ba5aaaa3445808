package monitor_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/config"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
	"schemawatch/internal/test/testserver"
	"schemawatch/internal/ui/datasetform"
	"schemawatch/models"
)

// A new setting of datasets fails here until the store, rule files, the form and the API all keep it.
func TestEverySettingOfADatasetIsKeptEverywhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t, models.Location{Dir: t.TempDir()}, testserver.SQLite(t))
	w.channel("team", false, checks.Fail)
	want := spec.Dataset{
		Name: "Shop", Identity: "shop-1", Source: shop,
		Tables: loaded(rulefile.SplitTables("", "orders, fact_*")), Exclude: loaded(rulefile.SplitTables("", "fact_old")),
		Shards: loaded(rulefile.SplitTables("", "fact_*")), Grace: 90 * time.Minute,
		Schedule: "daily", Timezone: "Asia/Tokyo", Live: true, Owner: "ann", Tags: []string{"core"}, Channels: []string{"team"}, Filter: "dt=1",
	}
	for field, value := range reflect.ValueOf(want).Fields() {
		require.True(t, field.Name == "At" || !value.IsZero(), "give %s a value in this test", field.Name)
	}
	stored := func() spec.Dataset { return loaded(w.read().Dataset(w.dataset.ID)).Spec() }

	w.dataset = loaded(w.Datasets.Create(t.Context(), config.Edit{Actor: "ann"}, want, w.file("", ruleFile("t", warnAny)).Documents[0].Rules[0].Rule))
	assert.Equal(t, want, stored(), "the store")

	inFile := w.file("", string(rulefile.Marshal(loaded(w.Files.Export(t.Context()))))).Documents[0].Datasets[0]
	inFile.At = spec.Position{}
	assert.Equal(t, want, inFile, "a rule file")

	// The form has no field for the source, the identity or the filter.
	inForm := loaded(datasetform.Read(datasetform.Of(want, nil).Values).Applied(spec.Dataset{Source: shop, Identity: want.Identity, Filter: want.Filter}, time.Now()))
	assert.Equal(t, want, inForm, "the form")

	service := api.Service{Monitor: w.Monitor, Store: w.config.Store, Actor: "ann"}
	body := loaded(service.Dataset(t.Context(), api.ByID{ID: w.dataset.ID}))
	require.NoError(t, w.Datasets.Delete(t.Context(), config.Edit{Actor: "ann"}, w.dataset.ID))
	w.dataset.ID = loaded(service.CreateDataset(t.Context(), api.Create[api.Dataset]{Body: body})).ID
	assert.Equal(t, want, stored(), "the API")
}
