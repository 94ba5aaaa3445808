package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/maruel/natural"

	"schemawatch/checks"
	"schemawatch/internal/alike"
	"schemawatch/internal/lib/lists"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/lib/problem"
	"schemawatch/models"
)

// Standing says how a variant relates to the reference.
type Standing string

// The standings, in the order that they are listed.
const (
	IsReference  Standing = "reference"
	IsDifferent  Standing = "different"
	IsMissing    Standing = "missing"
	IsUnreadable Standing = "unreadable"
)

var standings = []Standing{IsReference, IsDifferent, IsMissing, IsUnreadable}

// Variant is the tables that have one schema, among those that a same schema rule holds to each other.
type Variant struct {
	// Name is the one that the tables share. It is empty under a rule across tables.
	Name     string
	Standing Standing
	// Tables are in the natural order of their names.
	Tables []models.Peer
	// Result is the first table's, and leads from the reference to it.
	Result checks.Result
}

// Variants is how a same schema rule's tables stood at its dataset's last scan.
type Variants struct {
	Rule    models.Rule
	Dataset models.Dataset
	// Scan has an ID of 0 before the first.
	Scan models.Scan
	// Tables counts all that were checked, and Matching those that have their reference's schema.
	Tables, Matching int
	// List has the names with a table that does not match first.
	List models.Paged[Variant]
}

// Variants lists one page of a rule's variants: those with a table that fits a search.
func (s *Service) Variants(ctx context.Context, ruleID int64, search string, page models.Page) (Variants, error) {
	return s.variants(ctx, ruleID, page, func(t models.Peer) bool { return plain.ContainsFold(t.Table, search) })
}

// VariantOf is Variants with just the one that a table has.
func (s *Service) VariantOf(ctx context.Context, ruleID, tableID int64) (Variants, error) {
	found, err := s.variants(ctx, ruleID, models.Page{Number: 1, Size: 1}, func(t models.Peer) bool { return t.TableID == tableID })
	if err == nil && found.List.Total == 0 {
		err = problem.New(problem.Missing, "The rule did not check that table in the last scan. Start from the list of its variants.")
	}
	return found, err
}

func (s *Service) variants(ctx context.Context, ruleID int64, page models.Page, wanted func(models.Peer) bool) (v Variants, err error) {
	q := s.Store.Read(ctx)
	if v.Rule, err = q.Rule(ruleID); err != nil {
		return v, err
	}
	if v.Rule.Spec.Kind != checks.SameRule {
		return v, problem.New(problem.Missing, "Only a same schema rule has variants.")
	}
	if v.Dataset, err = q.Dataset(v.Rule.DatasetID); err != nil || v.Dataset.LastScanID == 0 {
		return v, err
	}
	if v.Scan, err = q.Scan(v.Dataset.LastScanID); err != nil {
		return v, err
	}
	peers, err := q.Peers(v.Scan, ruleID)
	if err != nil {
		return v, err
	}
	v.Tables = len(peers)
	all := variantsOf(peers, v.Rule.Spec.Same)
	for _, variant := range all {
		if variant.Standing == IsReference {
			v.Matching += len(variant.Tables)
		}
	}
	v.List = models.PageOf(lists.Keep(all, func(one Variant) bool { return slices.ContainsFunc(one.Tables, wanted) }), page)
	return v, v.loadResults(q)
}

func (v Variants) loadResults(q models.Queries) error {
	if len(v.List.Items) == 0 {
		return nil
	}
	results, err := q.ResultsOf(v.Scan, lists.Map(v.List.Items, func(one Variant) int64 { return one.Tables[0].TableID }))
	for i, one := range v.List.Items {
		result, _ := lists.Find(results, func(r models.Result) bool { return r.RuleID == v.Rule.ID && r.TableID == one.Tables[0].TableID })
		// The variant's other tables need not share these.
		result.Detail.Changes = alike.Counted(result.Detail.Changes)
		v.List.Items[i].Result = result.Detail
	}
	return err
}

func variantsOf(peers []models.Peer, same checks.Sameness) (all []Variant) {
	type key struct {
		name     string
		standing Standing
		shape    int64
	}
	slices.SortFunc(peers, func(a, b models.Peer) int { return natural.Compare(a.Table, b.Table) })
	index, uneven := map[key]int{}, map[string]int{}
	for _, peer := range peers {
		k := key{standing: standingOf(peer)}
		if name, err := checks.ParseStoredName(peer.Table); err == nil && !same.AcrossTables {
			k.name = name.Name.Text
		}
		if k.standing == IsDifferent {
			k.shape = peer.Shape
		}
		if k.standing != IsReference {
			uneven[k.name] = 1
		}
		if _, known := index[k]; !known {
			index[k], all = len(all), append(all, Variant{Name: k.name, Standing: k.standing})
		}
		all[index[k]].Tables = append(all[index[k]].Tables, peer)
	}
	slices.SortStableFunc(all, func(a, b Variant) int {
		return cmp.Or(uneven[b.Name]-uneven[a.Name], strings.Compare(a.Name, b.Name),
			slices.Index(standings, a.Standing)-slices.Index(standings, b.Standing), len(b.Tables)-len(a.Tables))
	})
	return all
}

func standingOf(peer models.Peer) Standing {
	switch {
	case peer.Rank == checks.Pass.Rank():
		return IsReference
	case peer.Rank == checks.Error.Rank():
		return IsUnreadable
	case peer.SampleID == 0:
		return IsMissing
	default:
		return IsDifferent
	}
}
