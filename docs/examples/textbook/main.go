// Textbook is the order flow with nothing else: read placeOrder. It never oversells, and it is slow.
//
//	scripts/stack up && eval "$(scripts/stack env)" && go run ./docs/examples/textbook
//	TOKEN=$(curl -s -X POST 127.0.0.1:8070/tokens)
//	curl 127.0.0.1:8070/orders -d '{"token": "'$TOKEN'", "items": {"mug": 2, "pen": 1}}'   # cancelled a minute later
//
// These gaps remain. `lockstock lab NAME` runs the lesson about each.
//   - Each order waits for a lock and has a commit of its own, so a popular SKU sells slowly (pre-deduct).
//   - A repeated request is refused, and does not learn of its order. A failure wastes the token (double-submit).
//   - A crash after step 4, or a failure of step 5, leaves an order that is never cancelled (lost-message).
//   - Nothing renews the lock (slow-holder). When it expires, only step 3's condition protects the stock (paused-holder).
//
// It also has no users, prices or payments, and it exits when it loses RabbitMQ.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"log"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

type sku struct {
	ID        string
	Available int
}

type order struct {
	ID, Status string
	Items      []item
}

type item struct {
	ID, Quantity int
	OrderID, SKU string `gorm:"size:191"`
}

type shop struct {
	db                 *gorm.DB
	redis              *redis.Client
	locks              *redsync.Redsync
	broker             *amqp.Channel
	prefix, delayQueue string
}

var errTokenSpent, errSoldOut = errors.New("the token is spent or unknown"), errors.New("sold out")

func (s shop) placeOrder(ctx context.Context, token string, quantities map[string]int) error {
	// 1. Spend the token. Of two requests with one idempotency token, only one deletes it.
	if deleted, err := s.redis.Del(ctx, s.prefix+"token:"+token).Result(); deleted == 0 {
		return cmp.Or(err, errTokenSpent)
	}
	// 2. Guard the stock, with a lock for each SKU that is held until after the commit.
	skus := slices.Sorted(maps.Keys(quantities)) // everyone locks in one order, so there is no deadlock
	for _, id := range skus {
		lock := s.locks.NewMutex(s.prefix + "lock:" + id)
		if err := lock.LockContext(ctx); err != nil {
			return err
		}
		defer lock.Unlock() //nolint:errcheck // a lock that is not released expires
	}
	err := s.db.Transaction(func(tx *gorm.DB) error {
		placed := order{ID: token, Status: "pending"}
		// 3. Deduct it, if enough is left.
		for _, id := range skus {
			n := quantities[id]
			deducted := tx.Model(&sku{}).Where("id = ? AND available >= ?", id, n).Update("available", gorm.Expr("available - ?", n))
			if deducted.RowsAffected == 0 {
				return cmp.Or(deducted.Error, errSoldOut)
			}
			placed.Items = append(placed.Items, item{SKU: id, Quantity: n})
		}
		// 4. Store the order and its items, in the same transaction.
		return tx.Create(&placed).Error
	})
	if err != nil {
		return err
	}
	// 5. Schedule the cancel. The message expires in the delay queue, and RabbitMQ then sends it to cancelUnpaid.
	return s.broker.Publish("", s.delayQueue, false, false, amqp.Publishing{DeliveryMode: amqp.Persistent, Body: []byte(token)})
}

// cancelUnpaid changes a pending order only, so a paid order or a repeated message returns no stock.
func (s shop) cancelUnpaid(id string) error {
	return s.db.Transaction(func(tx *gorm.DB) error {
		cancelled := tx.Model(&order{}).Where("id = ? AND status = 'pending'", id).Update("status", "cancelled")
		if cancelled.RowsAffected == 0 {
			return cancelled.Error
		}
		var items []item
		err := tx.Order("sku").Find(&items, "order_id = ?", id).Error
		for i := 0; err == nil && i < len(items); i++ {
			err = tx.Model(&sku{ID: items[i].SKU}).Update("available", gorm.Expr("available + ?", items[i].Quantity)).Error
		}
		return err
	})
}

func main() {
	listen := flag.String("listen", "127.0.0.1:8070", "the address to serve on")
	name := flag.String("shop", "demo", "copies with one name share their tables, keys and queues")
	timeout := flag.Duration("timeout", time.Minute, "the time to pay")
	if flag.Parse(); os.Getenv("LOCKSTOCK_MYSQL_DSN") == "" {
		log.Fatal(`name the servers first: eval "$(scripts/stack env)"`)
	}
	s := shop{prefix: "textbook_" + *name + "_"} // keeps it apart from a real shop on the same servers
	s.db = must(gorm.Open(mysql.Open(os.Getenv("LOCKSTOCK_MYSQL_DSN")), &gorm.Config{NamingStrategy: schema.NamingStrategy{TablePrefix: s.prefix}}))
	check(s.db.AutoMigrate(&sku{}, &order{}, &item{}))
	check(s.db.Clauses(clause.OnConflict{DoNothing: true}).Create([]sku{{"mug", 10}, {"pen", 100}}).Error)
	s.redis = redis.NewClient(must(redis.ParseURL(os.Getenv("LOCKSTOCK_REDIS_URL"))))
	s.locks = redsync.New(goredis.NewPool(s.redis))
	s.broker = must(must(amqp.Dial(os.Getenv("LOCKSTOCK_AMQP_URL"))).Channel())
	dueQueue := must(s.broker.QueueDeclare(s.prefix+"due", true, false, false, false, nil)).Name
	delay := amqp.Table{"x-message-ttl": timeout.Milliseconds(), "x-dead-letter-exchange": "", "x-dead-letter-routing-key": dueQueue}
	s.delayQueue = must(s.broker.QueueDeclare(s.prefix+"delay_"+timeout.String(), true, false, false, false, delay)).Name

	router := gin.Default()
	router.POST("/tokens", func(c *gin.Context) {
		token := rand.Text()
		answer(c, token, s.redis.Set(c.Request.Context(), s.prefix+"token:"+token, 1, 30*time.Minute).Err())
	})
	router.POST("/orders", func(c *gin.Context) {
		var body struct {
			Token string         `binding:"required"`
			Items map[string]int `binding:"min=1,max=20,dive,min=1"` // quantities by SKU
		}
		if err := c.ShouldBindJSON(&body); err != nil {
			c.String(http.StatusBadRequest, "%v", err)
			return
		}
		answer(c, body.Token, s.placeOrder(c.Request.Context(), body.Token, body.Items))
	})
	go func() { log.Fatal(router.Run(*listen)) }()
	for message := range must(s.broker.Consume(dueQueue, "", false, false, false, false, nil)) {
		check(s.cancelUnpaid(string(message.Body))) // after an exit, RabbitMQ delivers it again
		check(message.Ack(false))
	}
	log.Fatal("the connection to RabbitMQ is lost")
}

func answer(c *gin.Context, token string, err error) {
	switch {
	case err == nil:
		c.String(http.StatusCreated, "%s", token)
	case errors.Is(err, errTokenSpent), errors.Is(err, errSoldOut):
		c.String(http.StatusConflict, "%v", err)
	default:
		c.String(http.StatusServiceUnavailable, "%v", err)
	}
}

func must[T any](value T, err error) T { check(err); return value }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
