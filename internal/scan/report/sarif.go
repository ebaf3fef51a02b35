package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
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
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID    string           `json:"ruleId"`
	Level     string           `json:"level"`
	Message   sarifText        `json:"message"`
	Locations [1]sarifLocation `json:"locations"`
	// GitHub reads only this one of the fingerprints.
	PartialFingerprints struct {
		Hash string `json:"primaryLocationLineHash"`
	} `json:"partialFingerprints"`
	Suppressions []sarifSuppression `json:"suppressions"`
	Properties   struct {
		Rule string `json:"rule"`
	} `json:"properties"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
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

const sarifIgnoreHelp = " To accept it as it is, write \"# readiness:ignore REASON\" on the line above the block."

// sarifRules have the ids that filters and dismissed alerts hold, so the scan's finer id is a property of each result.
var sarifRules = []sarifRule{
	{
		ID: string(advice.Replace), ShortDescription: sarifText{"A gate can replace this wait."},
		FullDescription: sarifText{"A sleep is too short on a slow day, and wastes time on every other. " +
			"A gate can check for what this one waits for."},
		Help: sarifText{"Run \"readiness scan --trial --write\". A trial runs beside the sleep, " +
			"ends when it does, and never fails." + sarifIgnoreHelp},
	},
	{
		ID: string(advice.Delete), ShortDescription: sarifText{"This wait is not needed."},
		FullDescription: sarifText{"The provider already waits or retries here, or can be told to."},
		Help: sarifText{"Do what the message says, and remove the wait by hand. " +
			"Make what followed it depend on what it followed." + sarifIgnoreHelp},
	},
	{
		ID: string(advice.Keep), ShortDescription: sarifText{"This wait should stay."},
		FullDescription: sarifText{"The code does not show that a gate could take over from this wait."},
		Help:            sarifText{"There is nothing to do. It does not fail \"readiness scan --check\"."},
	},
	{
		ID: "problem", ShortDescription: sarifText{"A file cannot be scanned, or a gate is used wrongly."},
		FullDescription: sarifText{"A file that cannot be scanned may hide waits. A gate that is used wrongly " +
			"can open early, or cause other resources to be replaced."},
		Help: sarifText{"Do what the message says, or leave the file out with --exclude. " +
			"A comment can accept a mistake in the use of a gate: \"# readiness:ignore REASON\", above the block."},
	},
}

// SARIF writes the result as SARIF 2.1.0. A problem is an error, a wait that can go is a warning,
// and one that stays is a note.
func SARIF(out io.Writer, result Result, version string) error {
	results := sarifResults{list: []sarifResult{}, counts: map[string]int{}}
	for _, wait := range result.Waits {
		level := "warning"
		if wait.Advice == advice.Keep {
			level = "note"
		}
		message := wait.Address + " " + durations(wait) + ". Advice: " + adviceOf(wait) + ". " + wait.Reason + " " +
			wait.Obstacle
		finding := module.Problem{File: wait.File, Line: wait.Line, Rule: wait.Rule, Message: message}
		results.add(string(wait.Advice), level, finding, wait.Address, wait.Ignored)
	}
	for _, problem := range result.Problems {
		results.add("problem", "error", problem, problem.Message, "")
	}
	for _, problem := range result.Ignored {
		results.add("problem", "error", problem.Problem, problem.Message, problem.Reason)
	}
	run := sarifRun{Results: results.list}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "readiness", version, sarifRules
	return writeDocument(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]sarifRun{run}})
}

// sarifEscaper keeps a message's brackets from being read as a link, and its braces as a placeholder.
var sarifEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

type sarifResults struct {
	list []sarifResult
	// counts tells apart the results that have the same hash.
	counts map[string]int
}

// add takes a subject that tells the finding from others in its file, wherever its lines move.
func (r *sarifResults) add(ruleID, level string, finding module.Problem, subject, ignored string) {
	result := sarifResult{
		RuleID: ruleID, Level: level, Message: sarifText{sarifEscaper.Replace(strings.TrimSpace(finding.Message))},
		Suppressions: []sarifSuppression{},
	}
	result.Properties.Rule = finding.Rule
	if ignored != "" {
		result.Suppressions = []sarifSuppression{{Kind: "inSource", Justification: ignored}}
	}
	uri := url.URL{Path: filepath.ToSlash(finding.File)}
	if filepath.IsAbs(finding.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	location := &result.Locations[0].PhysicalLocation
	location.ArtifactLocation.URI, location.Region.StartLine = uri.String(), max(finding.Line, 1)

	hash := fmt.Sprintf("%.8x", sha256.Sum256([]byte(uri.Path+"\x00"+subject)))
	r.counts[hash]++
	result.PartialFingerprints.Hash = fmt.Sprintf("%s:%d", hash, r.counts[hash])
	r.list = append(r.list, result)
}
