package service

import (
	"context"
	"strconv"

	"lockstock/internal/outbox"
	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// groupCommit runs a command in [Service.commit], together with the other commands that are waiting for the same
// SKUs. A hot row allows one commit at a time, so each commit carries them all. A lone command does not wait.
// It returns after COMMIT, with the command's refusal if there is one. group_commit.go has the queue and the retries.
func (s *Service) groupCommit(command shop.Command) error {
	j := newJob(command)
	queue := s.writes
	if len(j.skus) == 0 {
		queue = s.refusals // so that a refusal never waits for a lock
	}
	for {
		if err := queue.Do(j); err != nil {
			return err
		}
		if !j.prepareRerun() {
			return j.refusal
		}
	}
}

// commit is one transaction, and steps 2 to 5 of placing an order. Payments, cancels and an admin's changes take the
// same steps. If it fails, nothing was stored, unless the error is [database.ErrCommitUnknown].
func (s *Service) commit(ctx context.Context, a attempt) (err error) {
	// Step 2: guard the stock. The strategy reads the SKUs, and locks them or notes what must not change.
	guard, err := a.strategy.Guard(ctx, a.skus)
	if err != nil {
		return err
	}
	defer func() { err = guard.Release(err) }() // a lock is given up only after COMMIT

	// Step 3: deduct it. Each command checks the rules and deducts in memory (shop/place.go).
	// Then one UPDATE writes the result of them all.
	work, err := a.load(guard)
	if err != nil {
		return err
	}
	for _, j := range a.Jobs {
		j.refusal = j.command.Decide(work)
	}
	if work.IsEmpty() {
		return guard.Commit()
	}
	if err := guard.Deduct(work.Moves()); err != nil {
		return err
	}

	// Step 4: store the order and its items. First comes a row that says how each token ended, as an order or
	// refused. The token is its primary key, so a token can end only once.
	if err := store.InsertAnswers(guard.DB, work.Answers); err != nil {
		return err
	}
	if err := store.InsertOrders(guard.DB, work.Placed); err != nil {
		return err
	}
	if err := store.SaveOtherChanges(guard.DB, work); err != nil {
		return err
	}

	// Step 5: schedule the cancel. The message is a row of the outbox, so it exists exactly if the order does.
	// The relay takes it to RabbitMQ, which brings it back at the deadline (expire.go).
	var messages outbox.Outgoing
	for _, order := range work.Placed {
		messages.Schedule(outbox.Expire, order.ExpiresAt, order.No)
	}
	if err := addOtherMessages(&messages, work); err != nil {
		return err
	}
	if err := messages.Save(guard.DB, work.Now); err != nil {
		return err
	}
	return guard.Commit()
}

// addOtherMessages adds the cancels at later deadlines, the clean-up of the cart lines that were ordered, and the events for other systems.
func addOtherMessages(messages *outbox.Outgoing, work *shop.UnitOfWork) error {
	for _, order := range work.Extended {
		messages.Schedule(outbox.Expire, order.ExpiresAt, order.No)
	}
	for _, id := range work.OrderedCartLines {
		messages.Schedule(outbox.ClearCart, work.Now, strconv.FormatInt(id, 10))
	}
	for _, event := range work.Events {
		body, err := event.Body()
		if err != nil {
			return err
		}
		messages.Announce(outbox.Event{Key: event.Key, ID: event.MessageID, Body: body})
	}
	return nil
}
