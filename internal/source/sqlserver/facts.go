package sqlserver

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/source"
)

// The first column of each query is the id of a table or view.
const (
	attributesQuery = `SELECT c.object_id, c.column_id, c.collation_name, c.is_identity, CONVERT(nvarchar(40), ic.increment_value),
	c.is_computed, cc.definition, cc.is_persisted, c.generated_always_type, c.is_hidden, c.is_masked, mc.masking_function,
	c.encryption_type_desc, c.is_sparse, c.is_filestream, c.is_column_set, c.is_rowguidcol
FROM sys.objects AS o
JOIN sys.columns AS c ON c.object_id = o.object_id
LEFT JOIN sys.identity_columns AS ic ON ic.object_id = c.object_id AND ic.column_id = c.column_id
LEFT JOIN sys.computed_columns AS cc ON cc.object_id = c.object_id AND cc.column_id = c.column_id
LEFT JOIN sys.masked_columns AS mc ON mc.object_id = c.object_id AND mc.column_id = c.column_id
WHERE o.type IN ('U', 'ET') AND o.is_ms_shipped = 0`

	subkindsQuery = `SELECT t.object_id, t.temporal_type, t.is_memory_optimized FROM sys.tables AS t
WHERE (t.temporal_type = 2 OR t.is_memory_optimized = 1)`

	// The definition is NULL without VIEW DEFINITION, and for a view WITH ENCRYPTION.
	definitionsQuery = `SELECT o.object_id, m.definition FROM sys.objects AS o
JOIN sys.sql_modules AS m ON m.object_id = o.object_id
WHERE o.type = 'V' AND o.is_ms_shipped = 0`
)

// The places in a row of attributesQuery.
const (
	atCollation = iota + 2
	atIsIdentity
	atIncrement
	atIsGenerated
	atGeneration
	atIsPersisted
	atGeneratedAlways
	atIsHidden
	atIsMasked
	atMask
	atEncryption
	atIsSparse
	atIsFilestream
	atIsColumnSet
	atIsRowGUID
	attributesWidth
)

var collectedAttributes = []checks.AttributeName{
	checks.AttributeCollation, checks.AttributeIdentity, checks.AttributeGeneration, checks.AttributeGenerationStorage,
	checks.AttributeVisibility, checks.AttributeMasking, checks.AttributeEncryption, checks.AttributeOptions,
}

// readFacts leaves a kind of fact unknown where a lock is in the way, such as one on the table that a
// foreign key refers to, or where a service lacks one of the views. The columns are good without it.
func (r *reader) readFacts(ctx context.Context, objects []object, drafts map[int]*draft) error {
	for _, fact := range []struct {
		query, id string
		width     int
		add       func(*draft, source.Row)
		// kind is 0 for the attributes of columns.
		kind checks.Attributes
	}{
		{attributesQuery, "o.object_id", attributesWidth, (*draft).addAttributes, 0},
		{subkindsQuery, "t.object_id", 3, (*draft).addSubkind, checks.TableKinds},
		{definitionsQuery, "o.object_id", 2, (*draft).addQuery, checks.ViewQuery},
		{uniqueKeysQuery, "i.object_id", 8, (*draft).addUniqueKey, checks.UniqueKeys},
		{ownForeignKeysQuery, "k.parent_object_id", 10, (*draft).addForeignKey, checks.ForeignKeys},
		{checksQuery, "k.parent_object_id", 4, (*draft).addCheck, checks.CheckConstraints},
	} {
		err := r.session.Query(ctx, fact.query+among(fact.id, objects), fact.width, func(row source.Row) {
			if draft := drafts[source.Number(row[0])]; draft != nil {
				fact.add(draft, row)
			}
		})
		if err == nil {
			continue
		}
		if !isBlocked(err) && !hasNumber(err, invalidColumn, invalidObject, selectDenied) {
			return err
		}
		for _, draft := range drafts {
			if draft.unknown |= fact.kind; fact.kind == 0 {
				draft.attributes = nil
			}
		}
	}
	return nil
}

// generatedAs names the values of generated_always_type.
var generatedAs = map[int]string{
	1: "row start", 2: "row end", 7: "transaction_id start", 8: "transaction_id end", 9: "sequence_number start", 10: "sequence_number end",
}

func (d *draft) addAttributes(row source.Row) {
	var c checks.Column
	c.SetAttribute(checks.AttributeCollation, string(row[atCollation]))
	c.SetAttribute(checks.AttributeEncryption, strings.ToLower(string(row[atEncryption])))
	c.SetAttribute(checks.AttributeGeneration, generatedAs[source.Number(row[atGeneratedAlways])])
	// What the account may not see of a column that has it is unknown.
	setIf := func(flag int, name checks.AttributeName, prefix string, value []byte) {
		if isTrue(row[flag]) && len(value) == 0 {
			c.ForgetAttribute(name)
		} else if isTrue(row[flag]) {
			c.SetAttribute(name, prefix+string(value))
		}
	}
	setIf(atIsIdentity, checks.AttributeIdentity, checks.IdentityAlways+", increment by ", row[atIncrement])
	setIf(atIsMasked, checks.AttributeMasking, "", row[atMask])
	setIf(atIsGenerated, checks.AttributeGeneration, "", row[atGeneration])
	storage := "virtual"
	if isTrue(row[atIsPersisted]) {
		storage = "stored"
	}
	setIf(atIsGenerated, checks.AttributeGenerationStorage, "", []byte(storage))
	setIf(atIsHidden, checks.AttributeVisibility, "", []byte("hidden"))
	var options []string
	for i, word := range []string{"sparse", "filestream", "column_set", "rowguidcol"} {
		if isTrue(row[atIsSparse+i]) {
			options = append(options, word)
		}
	}
	c.SetAttribute(checks.AttributeOptions, strings.Join(options, ", "))
	if d.attributes == nil {
		d.attributes = map[int]checks.ColumnAttributes{}
	}
	d.attributes[source.Number(row[1])] = c.Attributes
}

func (d *draft) addSubkind(row source.Row) {
	var words []string
	if source.Number(row[1]) == 2 {
		words = append(words, "system versioned")
	}
	if isTrue(row[2]) {
		words = append(words, "memory optimized")
	}
	d.subkind = strings.Join(words, ", ")
}

func (d *draft) addQuery(row source.Row) { d.query = queryOf(string(row[1])) }

// queryOf gives what follows the AS of a CREATE VIEW, which the server keeps as it was typed.
func queryOf(sql string) string {
	for i, comments := 0, 0; i < len(sql); {
		rest, size := sql[i:], 1
		switch {
		case strings.HasPrefix(rest, "/*"):
			comments, size = comments+1, 2
		case comments > 0 && strings.HasPrefix(rest, "*/"):
			comments, size = comments-1, 2
		case comments > 0:
		default:
			size = max(1, len(headerPiece.FindString(rest)))
			if strings.EqualFold(rest[:size], "as") {
				return strings.TrimSpace(rest[size:])
			}
		}
		i += size
	}
	return ""
}

var headerPiece = regexp.MustCompile(`^(?:--.*|\[(?:[^\]]|\]\])*\]|"[^"]*"|[\pL\pN_@#$]+)`)

func (d *draft) finishFacts(schema *checks.Schema, name checks.TableName) {
	schema.Collected |= checks.TableKinds | checks.UniqueKeys | checks.ForeignKeys | checks.CheckConstraints
	schema.Subkind, schema.Constraints = d.subkind, d.constraints(name)
	if d.query != "" && !d.unknown.Has(checks.ViewQuery) {
		schema.Collected, schema.Query = schema.Collected|checks.ViewQuery, d.query
	}
	source.ForgetConstraints(schema, d.unknown)
	// A column that came or went between two queries leaves them at odds.
	if slices.ContainsFunc(d.columns, func(c checks.Column) bool { _, read := d.attributes[c.ID]; return !read }) {
		return
	}
	schema.CollectedAttributes = collectedAttributes
	for i := range d.columns {
		d.columns[i].Attributes = d.attributes[d.columns[i].ID]
	}
}
