package config_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/config"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	names := []string{"dbfs", "jobs", "A", "sql_warehouses", "spark_versions", "stable-for", "drain", "workspace"}
	for typed, want := range map[string]string{
		"jbos": "jobs", "JOSB": "jobs", "job": "jobs", "dbsf": "dbfs", "wrokspac": "workspace", "work": "workspace",
		"warehouses": "sql_warehouses", "spark-version": "spark_versions", "stable_for": "stable-for", "my_jobs": "jobs",
		"http": "", "pipelines": "", "B": "", "d": "", "": "", " ": "", "é": "", strings.Repeat("jobs", 1<<16): "",
	} {
		if got, found := config.Nearest(typed, names); got != want || found != (want != "") {
			t.Errorf("%.20q gave %q and %v, want %q", typed, got, found, want)
		}
	}
}

func TestAFarWordGetsOnlyTheChoices(t *testing.T) {
	_, err := config.OneOf("fail", "warn")("ignore")
	equal(t, fmt.Sprint(err), `"ignore" is not known. The choices are: fail, warn`)
}

func TestAnArgumentKnowsItsChoices(t *testing.T) {
	for want, argument := range map[string]config.Argument{
		"[a b]":     config.String(new(config.Value[string]), "x", config.OneOf("a", "b"), ""),
		"[one two]": config.Strings(new(config.List[int]), "x", config.KeyOf(map[string]int{"two": 2, "one": 1}), ""),
	} {
		equal(t, fmt.Sprint(argument.Choices()), want)
	}
	equal(t, len(config.String(new(config.Value[string]), "x", config.NonBlank, "").Choices()), 0)
	equal(t, len(config.Bool(new(config.Value[bool]), "x", "").Choices()), 0)
}
