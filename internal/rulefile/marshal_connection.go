package rulefile

import (
	"maps"
	"slices"
	"strconv"

	"schemawatch/checks"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/spec/schedule"
)

func (w *writer) connections(file File) {
	writeList(w, "sources", file.Sources, (*writer).source)
	writeList(w, "channels", file.Channels, (*writer).channel)
}

func writeList[T any](w *writer, key string, items []T, write func(*writer, T)) {
	if len(items) == 0 {
		return
	}
	w.under(key, func() {
		for _, item := range items {
			w.item(func() { write(w, item) })
		}
	})
}

func (w *writer) source(source Source) {
	w.text("name", source.Ref.Name)
	w.text("envType", string(source.Ref.Environment))
	w.text("url", source.URL)
	w.lineIf(source.SecretURL.Given(), "url: "+yamlText(source.SecretURL.String()))
	w.text("engine", string(source.Engine))
	w.fields(source.Fields)
	w.lineIf(source.MaxScans > 0, "maxScans: "+strconv.Itoa(source.MaxScans))
	w.lineIf(source.ReadTimeout > 0, "readTimeout: "+schedule.GraceText(source.ReadTimeout))
}

func (w *writer) channel(channel Channel) {
	w.text("name", channel.Name)
	w.text("kind", string(channel.Kind))
	w.fields(channel.Fields)
	w.list("levels", lists.Map(channel.Levels, func(level checks.Status) string { return string(level) }))
	w.lineIf(!channel.AllDatasets, "allDatasets: false")
}

func (w *writer) fields(fields Fields) {
	if len(fields.Settings) > 0 {
		w.under("settings", func() {
			for _, key := range slices.Sorted(maps.Keys(fields.Settings)) {
				w.text(string(key), fields.Settings[key])
			}
		})
	}
	if len(fields.Secrets) > 0 {
		w.under("secrets", func() {
			for _, key := range slices.Sorted(maps.Keys(fields.Secrets)) {
				w.text(string(key), fields.Secrets[key].String())
			}
		})
	}
}
