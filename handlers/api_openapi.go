package handlers

import (
	"bytes"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"
)

func (s *server) openAPIRoute(api huma.API) route {
	return get("/api/openapi.json", public, func(c echo.Context) error {
		document, err := json.Marshal(api.OpenAPI())
		if err != nil {
			return err
		}
		return c.JSONPretty(http.StatusOK, json.RawMessage(withOpenObjects(document)), "  ")
	})
}

// withOpenObjects keeps a generated client from refusing the keys that later versions add to a
// reply. It edits the text, because huma checks requests against the same schemas.
func withOpenObjects(document []byte) []byte {
	return bytes.ReplaceAll(document, []byte(`"additionalProperties":false,`), nil)
}

// rawDocument is a request whose body huma neither parses nor checks.
type rawDocument interface{ Shape() reflect.Type }

// streamedRequest is a request whose body huma does not even read.
type streamedRequest interface{ StreamedBody() string }

// completeDescription adds to the OpenAPI document what huma cannot tell from an operation's types.
func completeDescription[In, Out any](document *huma.OpenAPI, op huma.Operation, usual int) {
	if raw, ok := any(new(In)).(rawDocument); ok {
		shape := &huma.MediaType{Schema: document.Components.Schemas.Schema(raw.Shape(), true, "")}
		op.RequestBody.Content = map[string]*huma.MediaType{"application/json": shape, "application/yaml": shape}
	}
	if streamed, ok := any(new(In)).(streamedRequest); ok {
		file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
		document.Paths[op.Path].Post.RequestBody = &huma.RequestBody{
			Description: streamed.StreamedBody(), Required: true, Content: map[string]*huma.MediaType{"application/octet-stream": file},
		}
	}
	if varying, ok := any(new(Out)).(twoStatuses); ok {
		status, _ := varying.OtherStatus()
		op.Responses[strconv.Itoa(status)] = &huma.Response{Description: http.StatusText(status), Content: op.Responses[strconv.Itoa(usual)].Content}
	}
}

// arraysAreNeverNull corrects huma, which takes every slice for one that may be null.
// Only Qualytics' fields is, as in Qualytics.
func arraysAreNeverNull(document *huma.OpenAPI) {
	for _, path := range document.Paths {
		if path.Get != nil {
			for _, parameter := range path.Get.Parameters {
				parameter.Schema.Nullable = false
			}
		}
	}
	for name, schema := range document.Components.Schemas.Map() {
		for key, property := range schema.Properties {
			if property.Type == huma.TypeArray {
				property.Nullable = key == "fields" && strings.HasPrefix(name, "QualityCheck")
			}
		}
	}
}
