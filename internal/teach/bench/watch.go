package bench

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	watchInterval = time.Second
	// checkTimeout is long, so that a server that is only busy is not reported as down.
	checkTimeout = 4 * time.Second
)

// watch returns a context that ends, with the check's error as its cause, when the check has failed for
// the length of an outage. Without it the buyers would follow the retry rule, and the user would learn nothing meanwhile.
func watch(ctx context.Context, outage time.Duration, check func(context.Context) error) (watched context.Context, stop func()) {
	watched, end := context.WithCancelCause(ctx)
	go func() {
		for watched.Err() == nil {
			select {
			case <-watched.Done():
			case <-time.After(watchInterval):
				if err := retryFor(watched, outage, func() error { return check(watched) }); err != nil {
					end(err)
				}
			}
		}
	}()
	return watched, func() { end(nil) }
}

// untilEither returns a context that ends with the first of the two, and has its cause.
func untilEither(ctx, other context.Context) (either context.Context, release func()) {
	either, end := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { end(context.Cause(other)) })
	return either, func() {
		stop()
		end(nil)
	}
}

// retryFor returns the last error if the attempt has not succeeded within the time.
func retryFor(ctx context.Context, limit time.Duration, attempt func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, attempt() },
		backoff.WithBackOff(backoff.NewConstantBackOff(retryPause)), backoff.WithMaxElapsedTime(limit))
	return backoff.LastError(err)
}
