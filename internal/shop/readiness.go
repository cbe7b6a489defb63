package shop

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/token"
)

// ErrClockSkew means that the database's clock is so far from the instance's that a good token would look too old.
var ErrClockSkew = errors.New("the database's clock and this instance's differ")

func checkClock(databaseNow millis.Time) error {
	if skew := databaseNow.Sub(millis.Of(time.Now())); skew.Abs() > attemptLife-token.Lifetime {
		return fmt.Errorf("%w by %v", ErrClockSkew, skew.Round(time.Minute))
	}
	return nil
}

// CheckDatabase reports whether the database would store an order now.
func (s *Shop) CheckDatabase(ctx context.Context) error {
	batches := s.options.Database.Batches.WithContext(ctx)
	if err := batches.Exec("UPDATE {skus} SET version = version WHERE sku = ''").Error; err != nil {
		return err
	}
	db := s.options.Database.DB.WithContext(ctx)
	now, err := database.Now(db)
	if err != nil {
		return err
	}
	return errors.Join(checkClock(now), database.Transaction(db, rehearse))
}

// rehearse writes as an order does, and leaves nothing behind. A full disk lets a small write through for as long
// as a page has room, so it fills more than a page of each table, takes that back, and then commits a change.
func rehearse(tx *gorm.DB) error {
	const rows = 24
	padding, id := strings.Repeat("😀", maxNameChars), "~"+rand.Text() // ~ sorts after every order, where the next goes
	var orders, items, messages database.Rows
	for i := range rows {
		orders.Add(fmt.Sprint(id, i), "", "", 0, padding, "", "", 0, 0, 0)
		items.Add(id, i, "", padding, 0, 0, 0)
		messages.Add(rehearsalTopic, padding, 0, 0)
	}
	if err := tx.Exec("SAVEPOINT rehearsal").Error; err != nil {
		return err
	}
	const outbox = "{outbox} (topic, body, created_at_ms, due_at_ms)"
	err := orders.Insert(tx, "{orders} (order_no, buyer, status, total, receiver_name, receiver_mobile, receiver_address, request_hash, created_at_ms, expires_at_ms)")
	if err == nil {
		err = items.Insert(tx, "{order_items} (order_no, line, sku, name, price, quantity, created_at_ms)")
	}
	if err == nil {
		err = messages.Insert(tx, outbox)
	}
	if err == nil {
		err = tx.Exec("ROLLBACK TO SAVEPOINT rehearsal").Error
	}
	if err != nil {
		return err
	}
	mark := struct {
		ID                   int64
		Topic, Body          string
		CreatedAtMs, DueAtMs int64
	}{Topic: rehearsalTopic}
	if err := tx.Table("{outbox}").Create(&mark).Error; err != nil {
		return err
	}
	return database.Delete(tx, "{outbox}", "id", []int64{mark.ID}, "topic = ?", rehearsalTopic)
}

const rehearsalTopic = "rehearsal"
