//go:build bench && linux

package bench_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/testenv"
)

// healthy answers every request after 20 ms, and keeps no log that would count as CPU.
type healthy struct{}

func (healthy) RoundTrip(*http.Request) (*http.Response, error) {
	time.Sleep(20 * time.Millisecond)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

// checksCPU is the seconds of CPU that it takes to read and run one endpoint gate, in virtual time.
func checksCPU(t *testing.T, checks int, address string) float64 {
	var blocks strings.Builder
	for i := range checks {
		fmt.Fprintf(&blocks, "{ url = %q },", fmt.Sprintf(address, i))
	}
	arguments := testenv.Object(t, "http = ["+blocks.String()+"]")
	runtime.GC()
	before := ownCPU(t)
	synctest.Test(t, func(t *testing.T) {
		settings, _ := gate.ReadSettings(testenv.Object(t, ""))
		request := gate.Request{Env: gate.NewEnvironment(settings, httpcall.Network{Transport: healthy{}}, "bench")}
		testenv.Equal(t, endpoint.Definition.Read(arguments, gate.AsResource).Run(t.Context(), gate.Create, request, nil).Failure, nil)
	})
	return ownCPU(t) - before
}

func TestManyChecksInOneGate(t *testing.T) {
	r := &report{t: t}
	rows := []string{"\t100 checks\t1000 checks\tratio"}
	for _, c := range [][2]string{{"one host", "https://one.example.test/%d"}, {"a host each", "https://h%d.example.test/"}} {
		const rounds = 5
		var few, many float64
		for range rounds {
			few, many = few+checksCPU(t, 100, c[1])/rounds, many+checksCPU(t, 1000, c[1])/rounds
		}
		rows = append(rows, fmt.Sprintf("%s\t%.3f s\t%.3f s\t%.0f", c[0], few, many, many/few))
	}
	r.table("CPU of one endpoint gate, mean of 5", rows...)
	publish(t, "internal/bench/results/checks.txt", r.String())
}
