package api

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
)

// LineagePath is where a source's lineage is listed, uploaded and removed.
const LineagePath = "/api/lineage"

// Lineage is Service.Lineage on the server.
func (c *Client) Lineage(ctx context.Context, in LineageRequest) (Lineage, error) {
	return callLineage[Lineage](ctx, c, http.MethodGet, url.Values{"source": {in.Source}}, nil)
}

// RemoveLineage is Service.RemoveLineage on the server.
func (c *Client) RemoveLineage(ctx context.Context, in LineageRemoval) (Lineage, error) {
	return callLineage[Lineage](ctx, c, http.MethodDelete, url.Values{"source": {in.Source}, "project": {in.Project}}, nil)
}

// UploadLineage is Service.UploadLineage on the server. It packs the manifest on its way, as proxies limit what they pass.
func (c *Client) UploadLineage(ctx context.Context, in LineageUpload) (LineageProject, error) {
	// A refusal in the middle of a long upload would only show as a broken connection.
	if _, err := c.Lineage(ctx, in.LineageRequest); err != nil {
		return LineageProject{}, err
	}
	packed, packer := io.Pipe()
	defer packed.Close()
	go func() { packer.CloseWithError(pack(packer, in.Manifest)) }()
	return callLineage[LineageProject](ctx, c, http.MethodPost, url.Values{"source": {in.Source}}, packed)
}

// pack leaves a file that is packed already as it is.
func pack(to io.Writer, file io.Reader) error {
	buffered := bufio.NewReader(file)
	if start, _ := buffered.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) {
		_, err := io.Copy(to, buffered)
		return err
	}
	packer := gzip.NewWriter(to)
	if _, err := io.Copy(packer, buffered); err != nil {
		return err
	}
	return packer.Close()
}

func callLineage[Outcome any](ctx context.Context, c *Client, method string, query url.Values, body io.Reader) (outcome Outcome, err error) {
	address := c.server.JoinPath(LineagePath)
	address.RawQuery = query.Encode()
	err = c.call(ctx, method, address, body, "application/json", func(reply io.Reader) error { return json.NewDecoder(reply).Decode(&outcome) })
	return outcome, err
}
