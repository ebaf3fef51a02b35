//go:build bench

package bench_test

import (
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"text/tabwriter"
	"time"

	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI, testenv.BuildProvider) }

const services = 2000

// score is one waiter's result. Lag runs from the service settling to the waiter ending, in the runs that ended rightly.
type score struct {
	name                      string
	meanLag, p99Lag, requests float64
	early                     int
}

func measure(t *testing.T, play scenario, w waiter) score {
	result := score{name: w.name, meanLag: math.NaN(), p99Lag: math.NaN()}
	var lags []float64
	var total float64
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(services) {
			r := rand.New(rand.NewPCG(seed, 1))
			s := play(r)
			s.born = time.Now()
			released := w.wait(s, r)
			lag := time.Since(s.born) - s.settlesAt
			result.requests += float64(s.requests) / services
			switch {
			case released && (lag < 0 || s.last != working):
				result.early++
			case !released && s.last == working:
				t.Fatalf("%s gave up on service %d", w.name, seed)
			default:
				lags, total = append(lags, lag.Seconds()), total+lag.Seconds()
			}
		}
	})
	if slices.Sort(lags); len(lags) > 0 {
		result.meanLag, result.p99Lag = total/float64(len(lags)), lags[len(lags)*99/100]
	}
	return result
}

// publish prints a result. With READINESS_UPDATE set, it also rewrites the file that the docs are made from.
func publish(t *testing.T, path, content string) {
	if filepath.Ext(path) == ".txt" {
		fmt.Print(content)
	}
	if os.Getenv("READINESS_UPDATE") != "" {
		testenv.NoError(t, os.WriteFile(filepath.Join(testenv.Repository(), path), []byte(content), 0o600))
	}
}

type report struct {
	strings.Builder
	t *testing.T
}

func (r *report) compare(title, lag string, play scenario, waiters ...waiter) (scores []score) {
	fmt.Fprintf(&r.Builder, "%s\n", title)
	table := tabwriter.NewWriter(r, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintf(table, "  \tmean %s\tp99\trequests\tearly releases\n", lag)
	for _, w := range waiters {
		s := measure(r.t, play, w)
		row := fmt.Sprintf("  %s\t%.2f s\t%.1f s\t%.1f\t%.1f%%\n", s.name, s.meanLag, s.p99Lag, s.requests, 100*float64(s.early)/services)
		_, _ = fmt.Fprint(table, strings.ReplaceAll(row, "NaN s", "-"))
		scores = append(scores, s)
	}
	testenv.NoError(r.t, table.Flush())
	r.WriteString("\n")
	return scores
}

// target fails the benchmark on a miss. Virtual time gives the same figures on every machine.
func (r *report) target(what string, got, most float64) {
	fmt.Fprintf(&r.Builder, "  %-48s %6.2f, at most %.2f\n", what, got, most)
	if got > most {
		r.t.Errorf("missed: %s", what)
	}
}

func TestAgainstPeers(t *testing.T) {
	const window = 10 * time.Second
	log.SetOutput(io.Discard) // StateChangeConf logs every poll.
	defer log.SetOutput(os.Stderr)
	r := &report{t: t}
	pollers := []waiter{engine(0), stateChangeConf(1), loop(1), azcorePoller}
	sleeps := []waiter{sleep(30), sleep(120), sleep(600)}
	wary := slices.Concat([]waiter{engine(window), stateChangeConf(3), loop(3)}, pollers, sleeps)

	steady := r.compare("Ready after 5 s to 900 s", "lag", settling(5, 900, working), slices.Concat(pollers, sleeps, wary[:1])...)
	brief := r.compare("The same, with false dawns of 1 s to 9.9 s", "lag", flapping(9.9), wary...)
	r.compare("The same, with false dawns of 1 s to 60 s", "lag", flapping(60), wary...)
	r.compare("Fails for good after 5 s to 900 s", "time to fail", settling(5, 900, broken), append(pollers, sleep(600))...)
	r.compare("A wrong token from the start", "time to fail", wrongToken, pollers...)
	short := r.compare("Ready after 5 s to 35 s", "lag", settling(5, 35, working), engine(2*time.Second), loop(3))

	ours := steady[0]
	r.WriteString("Targets\n")
	r.target("mean lag, against StateChangeConf's", ours.meanLag/steady[1].meanLag, 0.4)
	r.target("p99 lag in seconds", ours.p99Lag, 5)
	r.target("requests, against the 1 s loop's", ours.requests/steady[2].requests, 1.0/3)
	r.target("mean lag times mean requests", ours.meanLag*ours.requests, 95)
	r.target("early releases on short false dawns", float64(brief[0].early), 0)
	r.target("short waits: lag, against the loop's", short[0].meanLag/short[1].meanLag, 1.3)
	r.target("short waits: requests, against the loop's", short[0].requests/short[1].requests, 1.15)

	publish(t, "internal/bench/results/peers.txt", r.String())
	publish(t, "templates/guides/benchmark.svg", chart(steady[:len(pollers)]))
}
