package redislock

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// wakeups tells this process's waiters that their turn has come. One
// subscription serves them all. It starts with the first wait and stays.
type wakeups struct {
	client  redis.UniversalClient
	channel string // each message is the owner that was handed a lock
	relay   sync.WaitGroup

	mu      sync.Mutex
	waiters map[string]chan struct{} // by owner
	pubsub  *redis.PubSub
	closed  bool
}

func newWakeups(client redis.UniversalClient, channel string) *wakeups {
	return &wakeups{client: client, channel: channel, waiters: map[string]chan struct{}{}}
}

// listen must precede joining the line, or the turn could come unheard.
func (w *wakeups) listen(owner string) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pubsub == nil && !w.closed {
		w.pubsub = w.client.Subscribe(context.Background())
		w.relay.Go(w.relayMessages)
	}
	woken := make(chan struct{}, 1)
	w.waiters[owner] = woken
	return woken
}

func (w *wakeups) forget(owner string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiters, owner)
}

func (w *wakeups) relayMessages() {
	// Even after an error go-redis remembers the channel, and subscribes to it
	// whenever it reconnects.
	_ = w.pubsub.Subscribe(context.Background(), w.channel)
	for event := range w.pubsub.ChannelWithSubscriptions() {
		w.mu.Lock()
		if message, ok := event.(*redis.Message); ok {
			wake(w.waiters[message.Payload])
		} else { // newly subscribed: anyone's turn may have come meanwhile
			for _, woken := range w.waiters {
				wake(woken)
			}
		}
		w.mu.Unlock()
	}
}

func wake(woken chan<- struct{}) {
	select {
	case woken <- struct{}{}:
	default: // already woken, or another process's waiter
	}
}

func (w *wakeups) close() error {
	w.mu.Lock()
	running := w.pubsub != nil && !w.closed
	w.closed = true
	w.mu.Unlock()
	if !running {
		return nil
	}
	defer w.relay.Wait()
	return w.pubsub.Close()
}
