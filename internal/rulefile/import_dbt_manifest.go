package rulefile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/lineage/dbt"
)

// ReadFile reads one byte past MaxBytes at most, which is enough for a parser to name the limit.
// A dbt manifest may be far larger, so it is cut down to its contracts as it is read.
func ReadFile(file io.Reader) ([]byte, error) {
	buffered := bufio.NewReaderSize(file, dbt.SniffBytes)
	start, err := buffered.Peek(dbt.SniffBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case dbt.IsManifest(start):
		return dbt.OnlyContracts(buffered)
	case len(start) < dbt.SniffBytes:
		return start, nil
	}
	return io.ReadAll(io.LimitReader(buffered, MaxBytes+1))
}

// isDBTManifest is for a manifest whose keys were sorted or moved, so that its start does not tell.
func isDBTManifest(n *node) bool {
	return strings.Contains(n.get("metadata", "dbt_schema_version").scalar(), "/manifest/")
}

// importDBTManifest takes the enforced contracts. Unlike dbt's YAML, a manifest has each model's real schema and table.
func importDBTManifest(data []byte, options ImportOptions) (Imported, error) {
	contracts, err := dbt.Contracts(bytes.NewReader(data))
	if err != nil {
		return Imported{}, errorAt(fileStart, "%s", err)
	}
	if len(contracts) == 0 {
		return Imported{}, errorAt(fileStart, "No model of this dbt manifest has an enforced contract, so there is nothing to import. "+
			"To see which models a change hits, upload it on the source's page, or with schemawatch lineage.")
	}
	im, err := newImporter(FormatDBT, options)
	if err != nil {
		return Imported{}, err
	}
	for _, contract := range contracts {
		im.dbtManifestContract(contract)
	}
	return im.finish()
}

func (im *importer) dbtManifestContract(contract dbt.Contract) {
	whole, what := &node{at: fileStart}, "model "+quote(contract.Name)
	var columns []dbtColumn
	for _, column := range contract.Columns {
		if parent, _, nested := strings.Cut(column.Name, "."); nested && !column.Quote && withoutQuotes(column.Name) == column.Name {
			im.leaveOut(whole, "column "+quote(column.Name)+" of "+what, "It is a field inside another column.")
			columns = append(columns, dbtColumn{name: parent})
		} else {
			columns = append(columns, dbtColumn{name: withoutQuotes(column.Name), dataType: column.DataType})
		}
	}
	switch aliasTypes := contract.Config.Contract.AliasTypes; {
	case contract.Config.Materialized == "ephemeral":
		im.leaveOut(whole, what, "It is ephemeral, so it has no table.")
	case len(columns) == 0:
		im.leaveOut(whole, what, "It lists no columns.")
	default:
		expect := im.dbtExpectation(columns, aliasTypes == nil || *aliasTypes)
		expect.NoOtherFields = true
		schema, name := contract.Table()
		table := inSchema(checks.TableName{Schema: schema, Name: name}.Selector(), im.options.Schema)
		im.addForTable(whole, im.chosenSource(), table, expectedRule("dbt contract", expect))
	}
}
