package command

import (
	"context"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Output of up to this size never queues.
const smallOutputBytes = 256 << 10

// largeOutputs has a place for each large output that is being judged. Decoded JSON takes some twenty times the room of its text.
var largeOutputs = make(chan struct{}, 2)

func (c Check) judgeInTurn(ctx context.Context, ran result) wait.Observation {
	if c.StatePath == nil || ran.cut != notCut || len(ran.stdout) <= smallOutputBytes {
		return c.judge(ran)
	}
	select {
	case largeOutputs <- struct{}{}:
		defer func() { <-largeOutputs }()
		return c.judge(ran)
	case <-ctx.Done():
		return observe.Queued("Large outputs take turns, to bound memory. Have the program print less, or raise ${polling.attempt_timeout}.")
	}
}
