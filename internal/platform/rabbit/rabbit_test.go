package rabbit

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/test/support/testenv"
)

func TestAWaitTakesTheLongestDelayThatFits(t *testing.T) {
	for wait, want := range map[time.Duration]string{
		-time.Hour: "n.work", 0: "n.work", time.Millisecond: "n.delay.250ms", 499 * time.Millisecond: "n.delay.250ms",
		500 * time.Millisecond: "n.delay.500ms", time.Minute: "n.delay.32000ms", 168 * time.Hour: "n.delay.1024000ms",
	} {
		if got := names("n").delay(wait); got != want || names("n").queues()[got] == nil {
			t.Errorf("a wait of %v goes to %s, want the declared queue %s", wait, got, want)
		}
	}
}

// logLines is a log that a test can wait on.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func run(t *testing.T, handle Handler) (*Broker, logLines) {
	log := make(logLines, 100)
	b := New(testenv.RabbitMQ(t), nil, testenv.Name(), slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	var running sync.WaitGroup
	running.Go(func() { b.Run(t.Context(), handle) })
	t.Cleanup(func() {
		running.Wait()
		testenv.Must(t, b.DeleteAll())
	})
	testenv.Eventually(t, "the broker is connected", func() bool { return b.Err() == nil })
	return b, log
}

func channelOf(t *testing.T, b *Broker) *amqp.Channel {
	l, err := dialAny(b.nodes, b.rootCAs)
	testenv.Must(t, err)
	t.Cleanup(l.cut)
	return l.channel
}

func TestWorkThatFailsIsTriedAgainAndLoggedOnce(t *testing.T) {
	const failures = 3
	var tries atomic.Int32
	b, log := run(t, func(context.Context, []byte) (time.Duration, error) {
		if tries.Add(1) <= failures {
			return 0, errors.New("the database is away")
		}
		return 0, nil
	})
	testenv.Must(t, b.Publish(t.Context(), Message{Body: []byte("work")}))
	testenv.Eventually(t, "the work is done", func() bool { return tries.Load() > failures })
	if lines := len(log); lines != 1 || !strings.Contains(<-log, "the database is away") {
		t.Errorf("the log has %d lines, want one that gives the cause", lines)
	}
}

func TestANodeThatIsDownIsPassedOver(t *testing.T) {
	address, err := url.Parse(testenv.RabbitMQ(t))
	testenv.Must(t, err)
	address.RawQuery = url.Values{"addr": {testenv.FreeAddress(t), address.Host}}.Encode()
	address.Host = testenv.FreeAddress(t)
	t.Setenv("LOCKSTOCK_AMQP_URL", address.String())
	b, _ := run(t, nil)
	testenv.Must(t, b.Publish(t.Context(), Message{Key: "order.paid", Body: []byte("{}")}))
}

func TestABrokerThatDoesNotConfirmIsLeftAndLoggedOnce(t *testing.T) {
	b, log := run(t, nil)
	silent := b.publisher.Load()
	err := b.call(t.Context(), func(*publisher) error {
		<-t.Context().Done()
		return nil
	})
	if !errors.Is(err, errUnconfirmed) {
		t.Errorf("a request without an answer gave %v", err)
	}
	testenv.Eventually(t, "there is a new connection", func() bool { return b.publisher.Load() != silent && b.Err() == nil })
	if lines := len(log); lines != 1 || !strings.Contains(<-log, "RabbitMQ does not confirm") {
		t.Errorf("the log has %d lines, want one that gives the cause", lines)
	}
}

func TestAQueueThatWasDeletedLosesNoWorkAndComesBack(t *testing.T) {
	var handled atomic.Bool
	b, _ := run(t, func(context.Context, []byte) (time.Duration, error) {
		handled.Store(true)
		return 0, nil
	})
	work := Message{Wait: shortestDelay, Body: []byte("work")}
	_, err := channelOf(t, b).QueueDelete(b.names.delay(work.Wait), false, false, false)
	testenv.Must(t, err)
	if b.Publish(t.Context(), work) == nil {
		t.Fatal("work that had no queue was reported as sent")
	}
	testenv.Eventually(t, "the work is taken", func() bool { return b.Publish(t.Context(), work) == nil })
	testenv.Eventually(t, "the work is done", handled.Load)
}

func TestAnEventThatASubscribersQueueRefusesIsNotReportedAsSent(t *testing.T) {
	b, _ := run(t, nil)
	event := Message{Key: "order.paid", Body: []byte("{}")}
	testenv.Must(t, b.Publish(t.Context(), event)) // with no subscriber

	channel := channelOf(t, b)
	queue, err := channel.QueueDeclare("", false, false, true, false, amqp.Table{"x-max-length": int64(1), "x-overflow": "reject-publish"})
	testenv.Must(t, errors.Join(err, channel.QueueBind(queue.Name, "order.*", b.names.events(), false, nil)))
	testenv.Must(t, b.Publish(t.Context(), event))
	if b.Publish(t.Context(), event) == nil {
		t.Error("an event that the full queue refused was reported as sent")
	}

	p := b.publisher.Load()
	first := p.outlet.Load()
	testenv.Eventually(t, "the channel that refuses is replaced", func() bool { return b.Publish(t.Context(), event) != nil && p.outlet.Load() != first })
	_, err = channel.QueuePurge(queue.Name, false)
	testenv.Must(t, errors.Join(err, b.Publish(t.Context(), event)))
	if b.publisher.Load() != p {
		t.Error("a full queue cost the instance its connection")
	}
}
