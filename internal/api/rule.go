package api

import (
	"context"

	"schemawatch/checks"
	"schemawatch/internal/rulefile"
	"schemawatch/models"
)

// Rule is a rule of a dataset.
type Rule struct {
	ID         int64           `json:"id"`
	DatasetID  int64           `json:"dataset_id"`
	Kind       checks.RuleKind `json:"kind" enum:"change,expected,same"`
	Title      string          `json:"title" doc:"Its name, or else what it checks."`
	Definition RuleDefinition  `json:"definition"`
	Revised
}

func ruleOf(r models.Rule) Rule {
	return Rule{r.ID, r.DatasetID, r.Spec.Kind, r.Spec.Title(), definitionOf(r.Spec), revisedOf(r.Revised)}
}

// RulesRequest narrows the list of rules.
type RulesRequest struct {
	Search
	DatasetID int64 `query:"dataset_id"`
}

// Rules lists rules by dataset, in their order.
func (s Service) Rules(ctx context.Context, in RulesRequest) (Page[Rule], error) {
	rules, err := s.Store.Read(ctx).Rules(models.RuleFilter{DatasetID: in.DatasetID, Search: in.Text}, in.asked())
	return pageOf(in.Paging, rules, ruleOf), err
}

// Rule loads a rule.
func (s Service) Rule(ctx context.Context, in ByID) (Rule, error) {
	rule, err := s.Store.Read(ctx).Rule(in.ID)
	return ruleOf(rule), err
}

// CreateRule adds a rule to the dataset in the path.
func (s Service) CreateRule(ctx context.Context, in DocumentFor[RuleDefinition]) (Rule, error) {
	return s.saveRule(ctx, in.ID, DocumentEdit[RuleDefinition]{Document: in.Document})
}

// UpdateRule replaces a rule, which keeps its baselines.
func (s Service) UpdateRule(ctx context.Context, in DocumentEdit[RuleDefinition]) (Rule, error) {
	stored, err := s.Store.Read(ctx).Rule(in.ID)
	if err != nil {
		return Rule{}, err
	}
	return s.saveRule(ctx, stored.DatasetID, in)
}

func (s Service) saveRule(ctx context.Context, datasetID int64, in DocumentEdit[RuleDefinition]) (Rule, error) {
	written, err := rulefile.ParseRuleBody(in.RawBody)
	if err != nil {
		return Rule{}, err
	}
	saved, err := s.Monitor.Rules.Save(ctx, s.edit(in.Revision), datasetID, in.ID, written.Rule)
	return ruleOf(saved), err
}

// DeleteRule removes a rule and its baselines.
func (s Service) DeleteRule(ctx context.Context, in AtRevision) error {
	return s.Monitor.Rules.Delete(ctx, s.edit(in.Revision), in.ID)
}
