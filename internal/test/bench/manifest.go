package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"schemawatch/internal/lib/plain"
)

const (
	manifestModels = 20_000
	testsPerModel  = 3
	manifestGoal   = 300e6
)

// manifest uploads a dbt project that is larger than most.
func (b *bench) manifest() ([]row, error) {
	dir := filepath.Join(b.scratch, "manifest")
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(b.binary, args...)
		cmd.Dir = dir
		return cmd
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	size, err := writeManifest(filepath.Join(dir, "manifest.json"))
	if err != nil {
		return nil, err
	}
	const rules = "datasets: [{name: shop, tables: ['*'], dataSource: {name: shop}}]\nrules: [{assertion: change for schema, fail: when any changes}]\n"
	for name, text := range map[string]string{"rules.yaml": rules, "shop.db": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	if _, err := timeProcess(command("apply", "rules.yaml", "--source", "shop=sqlite:shop.db")); err != nil {
		return nil, err
	}
	upload := &trial{name: "lineage", most: 3, run: func() (sample, error) {
		var printed bytes.Buffer
		cmd := command("lineage", "manifest.json", "--source", "shop")
		cmd.Stdout = &printed
		s, err := timeProcess(cmd)
		if err == nil && !strings.Contains(printed.String(), plain.Number(manifestModels)+" models") {
			err = fmt.Errorf("not all models were read: %s", &printed)
		}
		return s, err
	}}
	if err := b.interleave(upload); err != nil {
		return nil, err
	}
	return []row{{
		what: "A dbt manifest of " + megabytes(size) + ": peak memory", on: plain.Number(manifestModels) + " models, " + plain.Number(manifestModels*testsPerModel) + " tests",
		goal: "at most " + megabytes(manifestGoal), measured: fmt.Sprintf("%s (%s)", megabytes(upload.peak()), seconds(upload.median())), met: upload.peak() <= manifestGoal,
	}}, nil
}

func writeManifest(path string) (size int64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprint(w, `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "big"}, "nodes": {`)
	for i := range manifestModels {
		writeModel(w, i)
	}
	fmt.Fprint(w, `"seed.big.last": {"resource_type": "seed"}}}`)
	if err := w.Flush(); err != nil {
		return 0, err
	}
	return file.Seek(0, io.SeekCurrent)
}

// writeModel writes a model of 100 documented columns that reads two earlier ones, and its tests.
func writeModel(w io.Writer, i int) {
	var sql, columns strings.Builder
	for c := range 100 {
		fmt.Fprintf(&sql, `coalesce(a.input_%d_%d, 0) as column_%[1]d_%[2]d,\n`, i, c)
		fmt.Fprintf(&columns, `"column_%d_%d": {"description": "What this column holds, as its author described it.", "meta": {}, "tags": []},`, i, c)
	}
	fmt.Fprintf(w, `"model.big.m%d": {"resource_type": "model", "name": "m%[1]d", "schema": "main", "raw_code": "select %[2]s 1", "compiled_code": "select %[2]s 1",
		"columns": {%[3]s "id": {}}, "depends_on": {"nodes": ["model.big.m%[4]d", "model.big.m%[5]d"]}},`, i, &sql, &columns, i/2, i/3)
	for t := range testsPerModel {
		fmt.Fprintf(w, `"test.big.not_null_m%d_%d": {"resource_type": "test", "name": "not_null_m%[1]d_%[2]d", "column_name": "column_%[1]d_%[2]d",
			"compiled_code": "select * from m%[1]d where column_%[1]d_%[2]d is null", "depends_on": {"nodes": ["model.big.m%[1]d"]}},`, i, t)
	}
}
