package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes is far more than a Writer puts on a line.
const MaxLineBytes = 4 << 20

// About 30 years. A larger figure is not a time that was measured.
const maxSeconds = 1e9

// ErrCutOff is the fault of a last line that stops partway, as when its writer was killed.
var ErrCutOff = errors.New("the last line is cut off")

// Line is a line that is not blank. It has a record, or else says why not.
type Line struct {
	Number int
	Record Record
	Err    error
}

// Read calls visit for each line in turn. An error means that the rest of the input cannot be read.
func Read(input io.Reader, visit func(Line)) error {
	scanner := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), MaxLineBytes)
	var number, partial int // A partial line is only known to be the last at the end.
	for scanner.Scan() {
		number++
		// Files that were joined keep their byte order marks, and one that is cut within a character ends in U+FFFD.
		text := bytes.Trim(scanner.Bytes(), " \t\r\ufeff\ufffd")
		if len(text) == 0 && len(bytes.Trim(scanner.Bytes(), " \t\r\ufeff")) == 0 {
			continue
		}
		if number == 1 && bytes.IndexByte(text, 0) >= 0 {
			return errors.New("it has NUL bytes, as an archive or UTF-16 with no byte order mark does. Save it as UTF-8 text")
		}
		if partial != 0 {
			visit(Line{Number: partial, Err: errors.New("it stops partway")})
			partial = 0
		}
		if record, err := parse(text); err != nil && stopsPartway(text) {
			partial = number
		} else {
			visit(Line{Number: number, Record: record, Err: err})
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB, so this is not a trace", number+1, MaxLineBytes>>20)
	}
	if partial != 0 {
		visit(Line{Number: partial, Err: ErrCutOff})
	}
	return scanner.Err()
}

func stopsPartway(text []byte) bool {
	return bytes.HasPrefix(text, []byte("{")) &&
		errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

func parse(text []byte) (record Record, err error) {
	if err = json.Unmarshal(text, &record); err != nil {
		var header struct{ Version int } // A newer format may have changed any other field.
		_ = json.Unmarshal(text, &header)
		record.Version = header.Version
	}
	switch {
	case record.Version > Version:
		return record, fmt.Errorf("it has format version %d, and this command reads up to %d. Upgrade readiness",
			record.Version, Version)
	case err != nil:
		return record, fmt.Errorf("it is not a trace record: %w", err)
	case record.Version < 1 || record.Wait == "" || record.Time.IsZero():
		return record, errors.New("it is not a trace record: it lacks version, wait or time")
	}
	return record, record.check()
}

func (r Record) check() error {
	var valid bool
	parts := slices.DeleteFunc([]bool{r.Start != nil, r.Attempts != nil, r.End != nil, r.Lag != nil}, func(has bool) bool { return !has })
	switch start, attempts, end, lag := r.Start, r.Attempts, r.End, r.Lag; {
	case len(parts) != 1:
		return errors.New("it must have exactly one of start, attempts, end and lag")
	case start != nil:
		valid = start.Gate != "" && areTimes(start.MinWaitSeconds, start.StableForSeconds)
	case attempts != nil:
		valid = attempts.Verdict != "" && areTimes(attempts.FromSeconds, attempts.ToSeconds)
	case end != nil:
		valid = slices.Contains([]Outcome{Opened, TimedOut, Failed, Canceled, Skipped, NotStarted}, end.Outcome) &&
			areTimes(end.WaitedSeconds, float64(end.MissesAfterReady)) &&
			(end.ReadyAfterSeconds == nil || areTimes(*end.ReadyAfterSeconds)) &&
			(end.PassingSinceSeconds == nil || areTimes(*end.PassingSinceSeconds))
	default:
		valid = lag.Cause != "" && areTimes(lag.Seconds, float64(lag.Attempts))
	}
	if !valid {
		return errors.New("it has a value that is missing, unknown or out of range")
	}
	return nil
}

func areTimes(values ...float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return value < 0 || value > maxSeconds })
}
