package cli

import (
	"bufio"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"schemawatch/checks"
	"schemawatch/internal/api"
	"schemawatch/internal/lib/plain"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Time      string      `xml:"time,attr,omitempty"`
	Timestamp string      `xml:"timestamp,attr,omitempty"`
	Cases     []junitCase `xml:"testcase"`
	Out       string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each dataset and a case for each result. Cases fail
// when the exit status does: a Warn or an open incident only if --fail-on says so.
func JUnit(w io.Writer, report api.Report, options Options) error {
	whole, suites := junitReport{Name: "Schemawatch"}, map[string]*junitSuite{}
	suiteOf := func(dataset string) *junitSuite {
		if suites[dataset] == nil {
			suites[dataset] = &junitSuite{Name: plain.Line(dataset)}
			whole.Suites = append(whole.Suites, suites[dataset])
		}
		return suites[dataset]
	}
	for _, scan := range report.Scans {
		suite := suiteOf(scan.Dataset)
		suite.Time = strconv.FormatFloat(float64(scan.DurationMS)/1000, 'f', 3, 64)
		suite.Timestamp = scan.StartedAt.Format("2006-01-02T15:04:05")
		for _, message := range scan.Messages {
			suite.Out += plain.Line(message) + "\n"
		}
	}
	for i := range report.Results {
		suiteOf(report.Results[i].Dataset).add(resultCase(&report.Results[i], options.FailOn))
	}
	for _, incident := range report.OpenIncidents {
		suiteOf(incident.Dataset).add(incidentCase(incident, options.FailOn))
	}
	return whole.write(w)
}

func (whole junitReport) write(w io.Writer) error {
	for _, suite := range whole.Suites {
		whole.junitCounts = junitCounts{whole.Tests + suite.Tests, whole.Failures + suite.Failures, whole.Errors + suite.Errors}
	}
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(whole); err != nil {
		return err
	}
	_, _ = out.WriteString("\n")
	return out.Flush()
}

func (s *junitSuite) add(c junitCase) {
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
	c.Class = s.Name
	s.Cases = append(s.Cases, c)
}

func resultCase(result *api.Result, failOn FailOn) junitCase {
	c := junitCase{Name: plain.Line(result.Table + ": " + result.Rule)}
	if isQuiet(result) {
		return c
	}
	outcome := outcomeOf(result.Status.Label()+": "+findingOf(result), withDownstream(detailsOf(result.Changes, result.Violations), result.Downstream))
	switch {
	case result.Status == checks.Fail && !failOn.excuses(result), result.Status == checks.Warn && failOn == OnWarn:
		c.Failure = outcome
	case result.Status == checks.Error:
		c.Error = outcome
	case result.Status == checks.Skipped:
		c.Skipped = outcome
	default:
		c.Out = outcome.Text
	}
	return c
}

// incidentCase is skipped where it does not fail the check, so that it still shows.
func incidentCase(incident api.Incident, failOn FailOn) junitCase {
	c := junitCase{Name: plain.Line(subjectOf(incident) + ": " + causeOf(incident) + ": incident " + strconv.FormatInt(incident.ID, 10))}
	outcome := outcomeOf(incident.Level.Label()+": incident "+handleOf(incident)+" is open", incidentDetails(incident))
	if failOn.failsOnIncident(incident) {
		c.Failure = outcome
	} else {
		c.Skipped = outcome
	}
	return c
}

func outcomeOf(message string, details []detail) *junitOutcome {
	lines := []string{plain.Line(message)}
	for _, d := range details {
		lines = append(lines, "- "+plain.Line(d.String()))
	}
	return &junitOutcome{Message: lines[0], Text: strings.Join(lines, "\n")}
}
