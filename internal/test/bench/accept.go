package main

import (
	"fmt"
	"net/http"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/api"
)

// hugeGroup gives every table the same new column, and deals with the one group that this makes.
func (b *bench) hugeGroup() ([]row, error) {
	return b.onHugeScene(func(h *hugeScene) (rows []row, err error) {
		if _, err := h.serving("first scan", false, func(s *served) error { return h.scan(s, checks.Pass) }); err != nil {
			return nil, err
		}
		_, err = h.serving("one group", true, func(s *served) (err error) {
			if err = h.scan(s, checks.Warn); err == nil {
				rows, err = h.dealWithGroup(s)
			}
			return err
		})
		return rows, err
	})
}

func (h *hugeScene) dealWithGroup(s *served) (rows []row, err error) {
	var groups api.Page[api.GroupFinding]
	var accepted api.AcceptOutcome
	timed := func(what, method, path, body string, reply any) error {
		start := time.Now()
		err := s.admin.call(method, path, body, reply)
		rows = append(rows, row{what: h.title(what), measured: seconds(time.Since(start))})
		return err
	}
	if err := timed("listing them as one group", http.MethodGet, "/incident-groups?state=open", "", &groups); err != nil {
		return nil, err
	}
	if groups.Total != 1 || groups.Items[0].Open != h.huge {
		return nil, fmt.Errorf("the scan made %d groups, not one of all the tables", groups.Total)
	}
	request := fmt.Sprintf(`{"groups": [{"id": %d, "size": %d}]}`, groups.Items[0].ID, h.huge)
	err = h.disturb(s, func() error {
		if err := timed("acknowledging the group", http.MethodPost, "/incidents/acknowledge", request, nil); err != nil {
			return err
		}
		return timed("accepting the group", http.MethodPost, "/incidents/accept", request, &accepted)
	})
	if err != nil {
		return nil, err
	}
	if accepted.Accepted != h.huge {
		return nil, fmt.Errorf("%d incidents were accepted, not %d", accepted.Accepted, h.huge)
	}
	return append(rows, h.waits("longest wait while the group is dealt with")), nil
}
