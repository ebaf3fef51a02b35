package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"terraform-provider-readiness/internal/scan/advice"
)

type sarifLog struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    [1]sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID    string           `json:"ruleId"`
	Level     string           `json:"level"`
	Message   sarifText        `json:"message"`
	Locations [1]sarifLocation `json:"locations"`
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

var sarifRules = []sarifRule{
	{string(advice.Replace), sarifText{"A gate can replace this wait."}},
	{string(advice.Delete), sarifText{"This wait is not needed."}},
	{string(advice.Keep), sarifText{"This wait should stay."}},
	{"problem", sarifText{"A file cannot be scanned, or a gate is used wrongly."}},
}

// SARIF writes the result as SARIF 2.1.0. A problem is an error, a wait that can go is a warning,
// and one that stays is a note.
func SARIF(out io.Writer, result Result, version string) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "readiness", version, sarifRules
	for _, wait := range result.Waits {
		level := "warning"
		if wait.Advice == advice.Keep {
			level = "note"
		}
		message := wait.Address + " " + durations(wait) + ". Advice: " + adviceOf(wait) + ". " + wait.Reason + " " +
			wait.Obstacle
		run.Results = append(run.Results, newSARIFResult(string(wait.Advice), level, message, wait.File, wait.Line))
	}
	for _, problem := range result.Problems {
		run.Results = append(run.Results,
			newSARIFResult("problem", "error", problem.Message, problem.File, problem.Line))
	}
	return writeDocument(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]sarifRun{run}})
}

// sarifEscaper keeps a message's brackets from being read as a link, and its braces as a placeholder.
var sarifEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func newSARIFResult(rule, level, message, file string, line int) sarifResult {
	result := sarifResult{
		RuleID: rule, Level: level, Message: sarifText{sarifEscaper.Replace(strings.TrimSpace(message))},
	}
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	location := &result.Locations[0].PhysicalLocation
	location.ArtifactLocation.URI, location.Region.StartLine = uri.String(), max(line, 1)
	return result
}
