package provider

import (
	"crypto/rand"
	"maps"
	"math"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-readiness/internal/wait"
)

// results are computed attributes, by name.
type results map[string]tftypes.Value

// over returns the object with the results in it. The framework's SetAttribute would walk the whole schema for each one.
func (r results) over(object tftypes.Value) tftypes.Value {
	fields := maps.Clone(as[map[string]tftypes.Value](unchecked(object)))
	maps.Copy(fields, r)
	return tftypes.NewValue(object.Type(), fields)
}

func waitResults(report wait.Report) results {
	return results{
		"id":             textOrNull(strings.ToLower(rand.Text())),
		"ready_at":       textOrNull(time.Now().UTC().Format(time.RFC3339)),
		"waited_seconds": tftypes.NewValue(tftypes.Number, math.Round(report.Elapsed.Seconds()*1000)/1000),
		"attempts":       tftypes.NewValue(tftypes.Number, report.Attempts),
	}
}

func textOrNull(text string) tftypes.Value {
	if text == "" {
		return tftypes.NewValue(tftypes.String, nil)
	}
	return tftypes.NewValue(tftypes.String, text)
}

func textList(texts []string) tftypes.Value {
	values := make([]tftypes.Value, len(texts))
	for i, text := range texts {
		values[i] = tftypes.NewValue(tftypes.String, text)
	}
	return tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, values)
}

func textMap(texts map[string]string) tftypes.Value {
	values := map[string]tftypes.Value{}
	for key, text := range texts {
		values[key] = tftypes.NewValue(tftypes.String, text)
	}
	return tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, values)
}
