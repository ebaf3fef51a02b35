package wait

import "time"

const (
	// cheapPasses is what a first run asks of a cheap check. It finds one dead backend in ten 24 times in 25.
	cheapPasses = 30
	// hostPasses is the most that the cheap checks of one host share.
	hostPasses = 72
	// quickest is the least time between the cheap attempts on one host.
	quickest = 100 * time.Millisecond
	// maxOverlap is the most attempts of a cheap check that are in flight.
	maxOverlap = 10
	// writePace is the least time from one attempt of a check that writes to the next.
	writePace = 2 * time.Second

	// Each relapse of a check doubles its passes, up to these multiples. Growth adds at most maxAdded to a window.
	cheapGrowth, slowGrowth = 4, 6
	maxAdded                = 2 * time.Minute

	// A host that seems to refuse quick attempts gets a gentle run: gentlePace between any two attempts, and at most gentlePasses.
	gentlePace   = 1100 * time.Millisecond
	gentlePasses = 70
)

// demand is what a run asks of one check.
type demand struct {
	passes   int
	interval time.Duration
}

// demandOf spreads the check's passes over the window. After any relapse both are at least twice as large.
func (p Policy) demandOf(check *tracker, relapsed bool) demand {
	if p.StableFor == 0 {
		return demand{}
	}
	least := 1
	if relapsed {
		least = 2
	}
	grown := func(factor int) time.Duration {
		return p.StableFor + min(time.Duration(factor-1)*p.StableFor, maxAdded)
	}
	growth, host := max(least, 1<<min(check.relapses, 3)), check.host

	interval := p.windowInterval()
	if check.Writes {
		interval = max(interval, writePace)
	}
	span := grown(min(growth, slowGrowth))
	passes := max(int(span/interval), 1)
	if check.Cheap {
		first := min(cheapPasses*host.cheap, hostPasses, int(p.StableFor/quickest)) / host.cheap
		if first > int(p.StableFor/interval) {
			passes = max(first*min(growth, cheapGrowth), int(grown(least)/interval))
			span = max(grown(least), time.Duration(passes*host.cheap)*quickest)
		}
	}
	if host.gentle {
		passes = min(passes, gentlePasses)
		if host.checks > 1 { // Only equal shares keep their turns apart.
			passes = max(gentlePasses/host.checks, 3)
		}
		span = max(grown(least), time.Duration(passes*host.checks)*p.gentlePace())
	}
	// Rounding up keeps the last attempt from falling short of the window's end.
	return demand{passes, (span + time.Duration(passes) - 1) / time.Duration(passes)}
}

func (p Policy) gentlePace() time.Duration { return min(gentlePace, p.MaxInterval) }

// host is what the checks of one server share. It tells a healthy server that limits its callers from one that flaps,
// since neither a limiter's 503 nor a firewall's ban says what it is. A wrong guess costs only time.
type host struct {
	checks, cheap, attempts int
	lastAttempt             time.Time
	gentle                  bool
	// hurriedRelapses counts the relapses since an attempt last missed that came a second or more after the one before it.
	hurriedRelapses int
	// lostPasses is the length of the latest run that it broke, unless that was gentle.
	lostPasses int
}

// relapsed takes in a miss that broke a run with so many passes.
func (h *host) relapsed(passes int) {
	h.hurriedRelapses, h.lostPasses = h.hurriedRelapses+1, passes
	if h.gentle { // Then the pace was not the cause.
		h.gentle, h.hurriedRelapses, h.lostPasses = false, 0, 0
	}
}

// missed takes in every miss, with the number that its check has had in a row.
func (h *host) missed(hurried bool, inARow int) {
	if !hurried {
		h.hurriedRelapses = 0
	}
	limited := h.hurriedRelapses >= 15
	banned := h.cheap > 0 && h.lostPasses >= 4 && inARow >= 5
	h.gentle = h.gentle || limited || banned
}
