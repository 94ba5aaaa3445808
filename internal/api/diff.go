package api

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/connector"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/lineage"
	"schemawatch/internal/scan"
	"schemawatch/internal/spec"
)

// DiffRequest asks what would change if one source's schema reached another.
type DiffRequest struct {
	Base     string        `json:"base" doc:"NAME or NAME@Dev: what is there now."`
	Proposed string        `json:"proposed" doc:"NAME or NAME@Dev: what would replace it."`
	Sources  []GivenSource `json:"sources,omitempty" doc:"Connections or dumps to use once. A connection needs the admin role."`
	Tables   []string      `json:"tables,omitempty" doc:"Names or patterns. The default is the dataset's, or else every table."`
	Dataset  string        `json:"dataset,omitempty" doc:"The name of a dataset whose rules judge the differences."`
	Rules    *File         `json:"rules,omitempty" doc:"A rule file to judge them with, in place of a dataset."`
}

// Comparison is two sources' live tables side by side.
type Comparison struct {
	Status       checks.Status   `json:"status" enum:"pass,warn,fail,error" doc:"The worst that the rules would give, or error if a table could not be read."`
	Message      string          `json:"message,omitempty" doc:"Why the status is error, if no table says so."`
	Base         string          `json:"base"`
	Proposed     string          `json:"proposed"`
	FamiliesOnly bool            `json:"families_only" doc:"The engines differ, so only names, order and type families were compared."`
	Plan         *PlanOutcome    `json:"plan,omitempty" doc:"The plan that holds the changes. Only a request to plan gives it."`
	Tables       []ComparedTable `json:"tables"`
	Notes        []string        `json:"notes,omitempty" doc:"Where a side is older or narrower than its database."`
}

// ComparedTable is one table of a Comparison.
type ComparedTable struct {
	Table      string          `json:"table"`
	Status     checks.Status   `json:"status" enum:"pass,warn,fail,error"`
	Message    string          `json:"message" doc:"Why it could not be compared."`
	Changes    []checks.Change `json:"changes"`
	Verdicts   []RuleVerdict   `json:"rules"`
	Downstream *lineage.Impact `json:"downstream,omitempty" doc:"What the breaking changes would hit, if the base's dbt lineage knows of anything."`
}

// RuleVerdict is what one rule would give for one table.
type RuleVerdict struct {
	Rule       string             `json:"rule"`
	Kind       checks.RuleKind    `json:"kind" enum:"change,expected,same"`
	Status     checks.Status      `json:"status" enum:"pass,warn,fail,error,skipped"`
	Message    string             `json:"message"`
	Condition  checks.Condition   `json:"condition,omitempty"`
	Violations []checks.Violation `json:"violations"`
	Already    bool               `json:"already,omitempty" doc:"The base has all the same faults, so this counts in no status."`
	Against    string             `json:"against,omitempty" doc:"The other table that the rule compared this one with: its peer, or the shard before it."`
	Changes    []checks.Change    `json:"changes,omitempty" doc:"How it differs from that table."`
}

// Diff reads two sources now, and saves nothing.
func (s Service) Diff(ctx context.Context, request DiffRequest) (Comparison, error) {
	compared, err := s.compare(ctx, request)
	return comparisonOf(compared), err
}

func (s Service) compare(ctx context.Context, request DiffRequest) (scan.Comparison, error) {
	compare, err := s.parseDiff(request)
	if err != nil {
		return scan.Comparison{}, err
	}
	if compare.Targets, err = s.diffTargets(ctx, request, compare.Base); err != nil {
		return scan.Comparison{}, err
	}
	compare.StoreOnly = s.StoreOnly
	return s.Monitor.Scanner.Compare(ctx, compare)
}

// diffTargets loads the datasets whose rules judge the differences, if the request names any.
func (s Service) diffTargets(ctx context.Context, request DiffRequest, base spec.SourceRef) ([]scan.Target, error) {
	switch {
	case request.Dataset != "" && request.Rules != nil:
		return nil, problem.InField("rules", "Give a dataset or a rule file, not both.")
	case request.Dataset != "":
		dataset, err := s.Monitor.Datasets.Named(ctx, request.Dataset)
		if err != nil {
			return nil, err
		}
		target, err := scan.LoadTarget(s.Store.Read(ctx), dataset.ID)
		return []scan.Target{target}, err
	case request.Rules != nil:
		files, err := parseFiles([]File{*request.Rules}, "")
		if err != nil {
			return nil, err
		}
		targets, err := s.Monitor.Files.Targets(ctx, files[0].File, base)
		return targets, request.Rules.wrap(err)
	}
	return nil, nil
}

func (s Service) parseDiff(request DiffRequest) (compare scan.CompareRequest, err error) {
	if compare.Base, err = sourceNamed(request.Base); err != nil {
		return compare, err
	}
	if compare.Proposed, err = sourceNamed(request.Proposed); err != nil {
		return compare, err
	}
	if compare.Overrides, err = ParseOverrides(request.Sources, s.FromOperator); err != nil {
		return compare, err
	}
	if compare.Base == compare.Proposed {
		return compare, problem.InField("proposed", "Both sides are the source %s. Name two sources, such as %s and %[2]s@Dev.", compare.Base, compare.Base.Name)
	}
	if compare.Base.Name == compare.Proposed.Name {
		onlyForProd(compare.Overrides, compare.Base.Name)
	}
	compare.Tables, err = parseTables(request.Tables)
	return compare, err
}

// onlyForProd uses a connection that names no environment for Prod only. Using it for both sides would compare a
// database with itself.
func onlyForProd(overrides connector.Overrides, name string) {
	either, prod := spec.SourceRef{Name: name}, spec.SourceRef{Name: name, Environment: spec.Prod}
	connection, found := overrides.Connections[either]
	if _, exact := overrides.Connections[prod]; found && !exact {
		overrides.Connections[prod] = connection
		delete(overrides.Connections, either)
	}
}

func comparisonOf(compared scan.Comparison) Comparison {
	comparison := Comparison{
		Status: compared.Status, Message: compared.Message, Base: compared.Base.String(), Proposed: compared.Proposed.String(),
		FamiliesOnly: compared.FamiliesOnly, Notes: compared.Notes, Tables: make([]ComparedTable, len(compared.Tables)),
	}
	for i, t := range compared.Tables {
		table := ComparedTable{Table: t.Name, Status: t.Status, Message: t.ReadError, Changes: neverNull(t.Changes), Verdicts: neverNull(lists.Map(t.Verdicts, verdictOf))}
		table.Downstream = t.Downstream
		comparison.Tables[i] = table
	}
	return comparison
}

func verdictOf(v scan.Verdict) RuleVerdict {
	verdict := RuleVerdict{
		Rule: v.Rule.Spec.Title(), Kind: v.Rule.Spec.Kind, Status: v.Status, Message: v.Message,
		Condition: v.Condition, Violations: neverNull(v.Violations), Already: v.Already, Against: v.Against,
	}
	if v.Against != "" {
		verdict.Changes = v.Changes
	}
	return verdict
}
