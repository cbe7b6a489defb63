package store

import (
	"crypto/rand"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
)

// Rehearse writes as an order does, and leaves nothing behind. A full disk lets a small write through for as long
// as a page has room, so it fills more than a page of each table, takes that back, and then commits a change.
func Rehearse(tx *gorm.DB) error {
	const rows = 24
	padding, id := strings.Repeat("😀", shop.MaxNameChars), "~"+rand.Text() // ~ sorts after every order, where the next goes
	orders, answers, messages := make([]shop.Order, rows), make([]shop.Answer, rows), make([]rehearsedMessage, rows)
	for i := range rows {
		no := fmt.Sprint(id, i)
		orders[i] = shop.Order{No: no, Receiver: shop.Receiver{Name: padding}, Items: []shop.Item{{OrderNo: no, Name: padding}}}
		answers[i] = shop.Answer{Token: no, Refusal: &shop.Refusal{Detail: padding}}
		messages[i].Body = padding
	}
	if err := tx.Exec("SAVEPOINT rehearsal").Error; err != nil {
		return err
	}
	if err := InsertOrders(tx, orders); err != nil {
		return err
	}
	if err := InsertAnswers(tx, answers); err != nil {
		return err
	}
	if err := insert(tx, messages); err != nil {
		return err
	}
	if err := tx.Exec("ROLLBACK TO SAVEPOINT rehearsal").Error; err != nil {
		return err
	}
	var message rehearsedMessage
	if err := tx.Create(&message).Error; err != nil {
		return err
	}
	return database.Delete(tx, "{outbox}", "id", []int64{message.ID}, "body = ''")
}

type rehearsedMessage struct {
	ID                   int64
	Topic, Body          string
	CreatedAtMs, DueAtMs int64
}

func (rehearsedMessage) TableName() string { return "{outbox}" }

// PingSKUs reports whether the SKUs' table would take a write.
func PingSKUs(db *gorm.DB) error {
	return db.Exec("UPDATE {skus} SET version = version WHERE sku = ''").Error
}
