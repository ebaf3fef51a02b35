//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// underQuota starts default gates at once, against a healthy workspace behind a token bucket.
func underQuota(t *testing.T, definition *gate.Definition, arguments func(i int) string, gates int,
	bucket *rate.Limiter) (seconds float64, requests, throttled int) {
	ws := testenv.Workspace(t)
	var refused atomic.Int64
	ws.Script("", sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		allowed := bucket.Allow()
		time.Sleep(20 * time.Millisecond)
		switch {
		case !allowed:
			refused.Add(1)
			sim.Throttled(w, r, service)
		case definition == workspace.Definition:
			service.ServeHTTP(w, r)
		}
	}))
	synctest.Test(t, func(t *testing.T) {
		settings, _ := gate.ReadSettings(testenv.Object(t, fmt.Sprintf("databricks = { token = %q }", sim.Token)))
		request := gate.Request{Env: gate.NewEnvironment(settings, httpcall.Network{Transport: ws}, "bench")}
		began := time.Now()
		var running sync.WaitGroup
		for i := range gates {
			parsed := definition.Read(testenv.Object(t, arguments(i)), gate.AsResource)
			running.Go(func() { testenv.Equal(t, parsed.Run(t.Context(), gate.Create, request, nil).Failure, nil) })
		}
		running.Wait()
		seconds = time.Since(began).Seconds()
	})
	return seconds, ws.Count(""), int(refused.Load())
}

func TestThrottling(t *testing.T) {
	r, targets := &report{t: t}, &report{t: t}
	rows := []string{"\tburst\tall open after\trequests\tthrottled\tquota used"}
	for _, c := range []struct {
		definition   *gate.Definition
		arguments    func(int) string
		gates, quota int
		within       float64
	}{
		{workspace.Definition, func(int) string { return `host = "one.cloud.databricks.com"` }, 10, 10, 90},
		{endpoint.Definition, func(i int) string { return fmt.Sprintf(`http = [{ url = "https://one.example.test/%d" }]`, i) },
			1000, 100, 180},
	} {
		for _, burst := range []int{c.quota, c.quota / 5} {
			name := fmt.Sprintf("%d %ss at %d a second", c.gates, c.definition.Name, c.quota)
			seconds, requests, throttled := underQuota(t, c.definition, c.arguments, c.gates, rate.NewLimiter(rate.Limit(c.quota), burst))
			share := 100 * float64(throttled) / float64(requests)
			rows = append(rows, fmt.Sprintf("%s\t%d\t%.0f s\t%d\t%.1f%%\t%.0f%%", name, burst, seconds, requests, share,
				100*float64(requests-throttled)/(seconds*float64(c.quota)+float64(burst))))
			targets.target(fmt.Sprint(c.definition.Name, ", burst ", burst, ": seconds"), seconds, c.within)
			targets.target(fmt.Sprint(c.definition.Name, ", burst ", burst, ": % throttled"), share, 10)
		}
	}
	r.table("Default gates that start at once, against a token bucket", rows...)
	publish(t, "internal/bench/results/throttling.txt", r.String()+"Targets\n"+targets.String())
}
