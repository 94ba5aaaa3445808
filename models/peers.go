package models

// Peer is how one table came out under a same schema rule.
type Peer struct {
	TableID int64
	Table   string
	// Rank is that of the result's status.
	Rank int
	// SampleID is 0 for a table that was not there.
	SampleID int64
	// Shape is equal for the tables that match.
	Shape int64
}

// Peers lists the tables that a same schema rule checked in its dataset's last scan.
func (q Queries) Peers(last Scan, ruleID int64) ([]Peer, error) {
	const columns = `table_id, table_name, severity, sample_id,
		COALESCE((SELECT shape FROM rule_states s WHERE s.rule_id = results.rule_id AND s.table_id = results.table_id), 0)`
	return scanRows(q.results(last, ResultFilter{RuleID: ruleID}).Select(columns), func(p *Peer) []any {
		return []any{&p.TableID, &p.Table, &p.Rank, &p.SampleID, &p.Shape}
	})
}
