package signin_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/internal/testenv"
)

func TestHungSignInsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, release := make(chan struct{}, 100), make(chan struct{})
		var abandoned atomic.Int32
		attempt := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := (&signin.Transport{Abandoned: &abandoned}).Run(ctx, func() error {
				started <- struct{}{}
				<-release
				return nil
			})
			return err
		}
		for range 50 {
			if attempt() == nil {
				t.Fatal("a sign-in that hangs gave no error")
			}
		}
		testenv.Equal(t, len(started), 4)
		close(release)
		synctest.Wait()
		testenv.NoError(t, attempt())
	})
}
