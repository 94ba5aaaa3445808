package maxcomputedouble

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const maxBatch = 100

type named struct{ Name string }

type listing struct {
	XMLName  xml.Name
	Marker   string
	MaxItems int
	Table    []named
	Schema   []named
}

func denied(privilege, object string) *apiError {
	return newError(http.StatusForbidden, "NoPermission",
		"ODPS-0420095: Access Denied - Authorization Failed [4019], You have NO privilege 'odps:%s' on {acs:odps:*:projects/%s}.", privilege, object)
}

func (p *Project) listSchemas(r *http.Request) (any, *apiError) {
	if !p.threeTier {
		return nil, newError(http.StatusBadRequest, "InvalidParameter",
			"ODPS-0110061: Failed to run ddltask - Invalid database operations on two-tier model")
	}
	page, names, apiErr := p.page(r, "Schemas", slices.Sorted(maps.Keys(p.schemas)))
	page.Schema = names
	return page, apiErr
}

func (p *Project) listTables(r *http.Request) (any, *apiError) {
	schema, apiErr := p.schema(r.URL.Query().Get("curr_schema"))
	if apiErr != nil {
		return nil, apiErr
	}
	page, names, apiErr := p.page(r, "Tables", slices.Sorted(maps.Keys(p.schemas[schema])))
	page.Table = names
	return page, apiErr
}

func (p *Project) page(r *http.Request, root string, sorted []string) (listing, []named, *apiError) {
	if p.listDenied {
		return listing{}, nil, denied("List", p.name)
	}
	query := r.URL.Query()
	// The three bytes before the name put + and / in every marker.
	const markerStart = "\xfb\xff\xfe"
	marker, err := base64.StdEncoding.DecodeString(query.Get("marker"))
	if err != nil {
		return listing{}, nil, newError(http.StatusBadRequest, "InvalidArgument", "ODPS-0420051: Invalid marker.")
	}
	after := strings.TrimPrefix(string(marker), markerStart)
	size := cmp.Or(p.server.behaviour.PageSize, 1000)
	if asked, err := strconv.Atoi(query.Get("maxitems")); err == nil && asked > 0 {
		size = min(size, asked)
	}
	page := listing{XMLName: xml.Name{Local: root}, MaxItems: size}
	var names []named
	for _, name := range sorted {
		if name <= after || !strings.HasPrefix(name, query.Get("name")) {
			continue
		}
		if len(names) == size {
			page.Marker = base64.StdEncoding.EncodeToString([]byte(markerStart + names[size-1].Name))
			break
		}
		names = append(names, named{name})
	}
	return page, names, nil
}

// schema resolves a schema's name. A two-tier project ignores it: what the
// service does there is unknown, and this is the worst case for a client.
func (p *Project) schema(name string) (string, *apiError) {
	if !p.threeTier {
		return defaultSchema, nil
	}
	name = strings.ToLower(cmp.Or(name, defaultSchema))
	if p.schemas[name] == nil {
		return "", newError(http.StatusNotFound, "NoSuchObject", "ODPS-0420111:Schema not found - '%s'.", name)
	}
	return name, nil
}

type description struct {
	XMLName    xml.Name `xml:"Table"`
	Name       string
	Project    string
	SchemaName string `xml:",omitempty"`
	Type       string
	Schema     *jsonText
}

type jsonText struct {
	Format string `xml:"format,attr"`
	Text   string `xml:",cdata"`
}

func (p *Project) describeOne(r *http.Request) (any, *apiError) {
	described, apiErr := p.describe(r.URL.Query().Get("curr_schema"), r.PathValue("table"))
	if apiErr == nil && described.Schema == nil {
		apiErr = denied("Describe", p.name+"/tables/"+described.Name)
	}
	return described, apiErr
}

func (p *Project) describeMany(r *http.Request) (any, *apiError) {
	var request struct {
		Table []struct{ Project, Name, Schema string }
	}
	if !r.URL.Query().Has("query") || r.Header.Get("Content-Type") != "application/xml" || xml.NewDecoder(r.Body).Decode(&request) != nil {
		return nil, newError(http.StatusBadRequest, "InvalidArgument", "ODPS-0420031: Invalid xml in HTTP request body.")
	}
	if len(request.Table) > maxBatch {
		return nil, newError(http.StatusBadRequest, "InvalidArgument", "The number of tables exceeds the limit of %d.", maxBatch)
	}
	var answer struct {
		XMLName xml.Name `xml:"Tables"`
		Table   []description
	}
	// The service promises no order.
	for _, wanted := range slices.Backward(request.Table) {
		if wanted.Project != p.name {
			return nil, newError(http.StatusNotFound, "NoSuchObject", "ODPS-0420111: Project not found - '%s'.", wanted.Project)
		}
		described, apiErr := p.describe(wanted.Schema, wanted.Name)
		if apiErr != nil {
			return nil, apiErr
		}
		answer.Table = append(answer.Table, described)
	}
	return answer, nil
}

func (p *Project) describe(schema, name string) (description, *apiError) {
	schema, apiErr := p.schema(schema)
	if apiErr != nil {
		return description{}, apiErr
	}
	key := keyOf(schema, name)
	table, exists := p.schemas[schema][key.name]
	if !exists {
		return description{}, newError(http.StatusNotFound, "NoSuchObject", "ODPS-0130131:Table not found - '%s.%s' table not found.", p.name, name)
	}
	described := description{Name: table.Name, Project: p.name, Type: cmp.Or(table.Type, "MANAGED_TABLE")}
	if p.threeTier {
		described.SchemaName = schema
	}
	if !p.hidden[key] {
		described.Schema = &jsonText{Format: "Json", Text: table.definition(p.server.requests.Load())}
	}
	return described, nil
}

type jsonColumn struct {
	GenerateExpression string `json:"generateExpression,omitempty"`
	Name               string `json:"name"`
	Type               string `json:"type"`
	Comment            string `json:"comment"`
	IsNullable         *bool  `json:"isNullable,omitempty"`
	HasDefaultValue    bool   `json:"hasDefaultValue"`
	DefaultValue       string `json:"defaultValue,omitempty"`
}

// definition reports a table that grows with every request, as a busy one does.
func (t Table) definition(requests int64) string {
	text, _ := json.Marshal(struct { // cannot fail on these types
		TableName        string       `json:"tableName"`
		Columns          []jsonColumn `json:"columns"`
		PartitionKeys    []jsonColumn `json:"partitionKeys,omitempty"`
		Size             int64        `json:"size"`
		LastModifiedTime int64        `json:"lastModifiedTime"`
		Owner            string       `json:"owner"`
		CreateTime       int64        `json:"createTime"`
		LastDDLTime      int64        `json:"lastDDLTime"`
		ViewText         string       `json:"viewText,omitempty"`
	}{t.Name, jsonColumns(t.Columns), jsonColumns(t.Partitions), requests << 10, 1767600000 + requests, t.Owner, t.Created, t.LastDDL, t.Query})
	return string(text)
}

func jsonColumns(columns []Column) []jsonColumn {
	converted := make([]jsonColumn, len(columns))
	for i, c := range columns {
		converted[i] = jsonColumn{Name: c.Name, Type: c.Type, Comment: c.Comment, HasDefaultValue: c.Default != "", DefaultValue: c.Default}
		converted[i].GenerateExpression = c.Generation
		if c.NotNull {
			converted[i].IsNullable = new(false)
		}
	}
	return converted
}
