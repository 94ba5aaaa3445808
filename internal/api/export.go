package api

import (
	"cmp"
	"context"
	"slices"

	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec"
)

// ExportFormat is what an export is written as.
type ExportFormat string

// The formats.
const (
	AsRuleFile ExportFormat = "yaml"
	AsODCS     ExportFormat = "odcs"
)

// ExportRequest asks for datasets as a file.
type ExportRequest struct {
	Datasets []string     `query:"dataset,explode" doc:"A dataset's name. Repeat it for several, or leave it out for all."`
	Format   ExportFormat `query:"format" enum:"yaml,odcs" default:"yaml" doc:"A rule file, or an ODCS data contract for one dataset."`
	Sources  bool         `query:"sources" doc:"Also write the sources, with a reference in place of each secret. With dataset, only theirs."`
	Channels bool         `query:"channels" doc:"Also write the channels, likewise. Needs the admin role."`
}

// Export writes datasets as YAML that apply, or for ODCS import, reads back.
func (s Service) Export(ctx context.Context, request ExportRequest) ([]byte, error) {
	file, err := s.Monitor.Files.Export(ctx, request.Datasets...)
	if err == nil {
		err = s.addConnections(ctx, request, &file)
	}
	switch {
	case err != nil:
		return nil, err
	case request.Format == AsODCS && len(file.Documents) != 1:
		return nil, problem.New(problem.BadInput, "A data contract describes one dataset. Name one, with --dataset NAME on the command line.")
	case request.Format == AsODCS:
		return s.contract(ctx, file.Documents[0].Datasets[0].Name)
	case len(file.Documents)+len(file.Templates) == 0 && !file.HasConnections():
		return []byte{}, nil
	default:
		return rulefile.Marshal(file), nil
	}
}

func (s Service) addConnections(ctx context.Context, request ExportRequest, file *rulefile.File) error {
	switch {
	case request.Format == AsODCS && (request.Sources || request.Channels):
		return problem.New(problem.BadInput, "A data contract holds no sources or channels. Leave them out, or export a rule file.")
	case request.Channels && !s.isAdmin():
		return AdminOnly{"Exporting channels", "Leave out --channels."}
	}
	var sourcesErr, channelsErr error
	if request.Sources {
		file.Sources, sourcesErr = s.Monitor.Files.ExportSources(ctx)
	}
	if request.Channels {
		file.Channels, channelsErr = s.Monitor.Files.ExportChannels(ctx)
	}
	if len(request.Datasets) > 0 {
		used := func(uses func(spec.Dataset) bool) bool {
			return slices.ContainsFunc(file.Documents, func(d rulefile.Document) bool { return uses(d.Datasets[0]) })
		}
		file.Sources = lists.Keep(file.Sources, func(source rulefile.Source) bool {
			return used(func(d spec.Dataset) bool { return d.Source == source.Ref })
		})
		file.Channels = lists.Keep(file.Channels, func(channel rulefile.Channel) bool {
			return used(func(d spec.Dataset) bool { return slices.Contains(d.Channels, channel.Name) })
		})
	}
	return cmp.Or(sourcesErr, channelsErr)
}

func (s Service) contract(ctx context.Context, name string) ([]byte, error) {
	dataset, err := s.Monitor.Datasets.Named(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.Monitor.Files.DataContract(ctx, dataset)
}
