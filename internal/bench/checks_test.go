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
	r, targets := &report{t: t}, &report{t: t}
	rows := []string{"\t100 checks\t1000 checks"}
	for _, c := range [][2]string{{"one host", "https://one.example.test/%d"}, {"a host each", "https://h%d.example.test/"}} {
		few, many := checksCPU(t, 100, c[1]), checksCPU(t, 1000, c[1])
		rows = append(rows, fmt.Sprintf("%s\t%.2f s\t%.2f s", c[0], few, many))
		targets.target("CPU, 1000 checks against 100, "+c[0], many/few, 15)
	}
	r.table("CPU of one endpoint gate", rows...)
	publish(t, "internal/bench/results/checks.txt", r.String()+"Targets\n"+targets.String())
}
