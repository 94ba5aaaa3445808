package demo

import (
	"context"
	_ "embed"
	"strings"
	"time"

	"schemawatch/internal/config"
)

//go:embed manifest.json
var shopManifest string

// addLineage uploads the shop's dbt project, as its deployment would.
func (s *Shop) addLineage(ctx context.Context) error {
	source, err := s.Store.Read(ctx).Source(s.datasets[0].SourceID)
	if err != nil {
		return err
	}
	manifest := strings.Replace(shopManifest, "{{now}}", s.Monitor.Store.Now().Format(time.RFC3339), 1)
	_, err = s.Monitor.Sources.UploadLineage(ctx, config.Edit{Actor: actor}, source, strings.NewReader(manifest))
	return err
}
