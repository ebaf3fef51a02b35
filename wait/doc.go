// Package wait blocks until a set of checks has passed together for long enough, and says why if it never does.
// It is the engine of the readiness provider's gates, and uses only the standard library.
//
// # Probes
//
// A [Probe] makes one attempt and returns an [Observation]. It never sleeps, retries or returns an error, since [Run]
// does all the retrying. The observation's [Verdict] is one of:
//
//   - [Ready]: the service gave a positive sign, and not merely no error.
//   - [Pending]: expected to clear by itself. This is the zero value, so a probe that forgets a case keeps the wait going.
//   - [Doubtful]: pending for now, and failed if it lasts for the observation's Grace, as a 401 does while a role spreads.
//   - [Failed]: more time cannot help, so the wait ends at once.
//
// [States] gives these verdicts to the words that a service reports.
//
// # The window
//
// A service that has just started often answers once and then fails again. So the wait ends only after an unbroken run:
// enough passes of every check, spread evenly over [Policy.StableFor]. A miss ends the run, and makes the next one longer.
// Slow replies and [Observation.Throttled] attempts stretch a run, to at most a minute and ten passes unless one has broken.
// Mark a check [Check.Cheap] to ask it more often, which finds a backend that is not ready.
//
// [Policy.MinWait] tries a wait beside the sleep that it is to replace: it ends no sooner, and the report says how
// it would have gone alone. With the same [Policy.MaxWait], it also ends no later.
//
// # The report
//
// Run returns a [Report] with a short timeline for each check. [Report.Err] renders it:
//
//	not ready after 2m0s
//
//	  database  0s-41s    connection refused (x24)
//	            44s-2m0s  status is "recovering": expected "online" (x19)
//
//	The timeout of 2m0s ran out.
//
// [Watch] also gives a [Status] several times a second, for a display that redraws itself.
//
// # Tests
//
// The package uses the time package directly, so [testing/synctest] runs a wait in virtual time.
package wait
