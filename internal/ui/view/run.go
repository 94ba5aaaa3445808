package view

import (
	"fmt"
	"strings"
	"time"

	"schemawatch/checks"
	"schemawatch/internal/lib/plain"
	"schemawatch/internal/query"
	"schemawatch/models"
)

// Run is a run as it stands.
type Run struct {
	query.RunProgress
	// ResultPath is set once the run is done.
	ResultPath string
	// StatusOnly leaves out the page around the status, for a script that asks again and again.
	StatusOnly bool
}

func RunProgressText(run models.Run) string {
	switch {
	case run.State == models.RunQueued:
		return "Waiting"
	case run.TablesRead == 0:
		return "Reading"
	default:
		return plain.Number(run.TablesRead) + " read"
	}
}

// ResultCount is the number of a scan's results with one status.
type ResultCount struct {
	Status checks.Status
	Count  int
}

func ResultCounts(scan models.Scan) []ResultCount {
	return []ResultCount{
		{checks.Fail, scan.Failed}, {checks.Error, scan.Errored}, {checks.Warn, scan.Warned}, {checks.Skipped, scan.Skipped}, {checks.Pass, scan.Passed},
	}
}

// ScanTally words a scan's results: "1 Fail, 41 Pass".
func ScanTally(scan models.Scan) string {
	var parts []string
	for _, c := range ResultCounts(scan) {
		if c.Count > 0 {
			parts = append(parts, plain.Number(c.Count)+" "+c.Status.Label())
		}
	}
	if len(parts) == 0 {
		return "no results"
	}
	return strings.Join(parts, ", ")
}

// ScanStarter says who or what started a scan.
func ScanStarter(scan models.Scan) string {
	by := ""
	if scan.Actor != "" {
		by = " by " + scan.Actor
	}
	switch scan.StartedBy {
	case models.BySchedule:
		return "scheduled"
	case models.ByLive:
		return "started live"
	case models.ByGrace:
		return "started at the end of a grace"
	case models.ByPush:
		return "started after a push" + by
	case models.ByLatePush:
		return "started as a push was late"
	case models.ByAPI:
		return "started through the API" + by
	case models.ByCommandLine:
		return "started from the command line" + strings.TrimSuffix(by, " (command line)")
	default:
		return "started" + by
	}
}

func ScanDuration(scan models.Scan) string {
	switch d := time.Duration(scan.DurationMS) * time.Millisecond; {
	case d == 0:
		return "under 1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", scan.DurationMS)
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
}

// StripSummary says in words what a strip of scans shows.
func StripSummary(scans []models.Scan) string {
	var all models.Scan
	for _, scan := range scans {
		all.Count(scan.Status)
	}
	return "Last " + plain.Count(len(scans), "scan", "scans") + ": " + ScanTally(all)
}
