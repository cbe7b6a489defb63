// Consumer prints each paid order once: those since a given time from the order list, then the rest as events.
//
//	BEARER=$(lockstock jwt --user shipping --role viewer) go run ./docs/examples/consumer -since 2030-01-01T00:00:00Z
package main

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// An order has the fields that an event and a row of the order list share.
type order struct {
	OrderNo string `json:"order_no"`
	Total   int64  `json:"total"`
}

// shipping stands for a real system, which would remember what it shipped with a unique key in its database.
// It would also report the shipment before the parcel leaves, since a paid order can have been called off.
type shipping map[string]bool

func (s shipping) ship(o order) {
	if !s[o.OrderNo] {
		s[o.OrderNo] = true
		fmt.Println("ship", o.OrderNo, o.Total)
	}
}

func main() {
	var since time.Time
	flag.TextVar(&since, "since", time.Now(), "the `time` up to which every paid order has been handled")
	shop := flag.String("url", "http://127.0.0.1:8080", "where the shop answers")
	flag.Parse()
	connection, err := amqp.Dial(cmp.Or(os.Getenv("LOCKSTOCK_AMQP_URL"), "amqp://guest:guest@127.0.0.1:5672/"))
	if err == nil {
		err = consume(connection, cmp.Or(os.Getenv("LOCKSTOCK_NAMESPACE"), "lockstock"), *shop, since)
	}
	log.Fatal(err) // its supervisor starts it again, and it catches up
}

func consume(connection *amqp.Connection, namespace, shop string, since time.Time) error {
	// Bind first, then catch up, so that no order falls between the two.
	events, err := subscribe(connection, namespace+".events", namespace+".shipping")
	if err != nil {
		return err
	}
	warehouse := shipping{}
	if err := catchUp(shop, since, warehouse.ship); err != nil {
		return err
	}
	for event := range events {
		var paid order
		if err := json.Unmarshal(event.Body, &paid); err != nil {
			return err
		}
		warehouse.ship(paid)
		if err := event.Ack(false); err != nil { // only once the work is done
			return err
		}
	}
	return errors.New("the broker has gone")
}

func subscribe(connection *amqp.Connection, exchange, queue string) (<-chan amqp.Delivery, error) {
	channel, err := connection.Channel()
	if err != nil {
		return nil, err
	}
	const durable = true
	_, err = channel.QueueDeclare(queue, durable, false, false, false, nil)
	err = cmp.Or(err,
		channel.ExchangeDeclare(exchange, "topic", durable, false, false, false, nil),
		channel.QueueBind(queue, "order.paid", exchange, false, nil),
		channel.Qos(100, 0, false))
	if err != nil {
		return nil, err
	}
	return channel.Consume(queue, "", false, false, false, false, nil)
}

func catchUp(shop string, since time.Time, handle func(order)) error {
	const overlap = time.Minute // an order is stamped before it commits
	query := url.Values{"status": {"paid"}, "closed_from": {since.Add(-overlap).Format(time.RFC3339)}, "limit": {"200"}}
	for {
		p, err := getPage(shop + "/v1/orders?" + query.Encode())
		for _, paid := range p.Items {
			handle(paid)
		}
		if err != nil || p.NextCursor == "" {
			return err
		}
		query.Set("cursor", p.NextCursor)
	}
}

type page struct {
	Items      []order `json:"items"`
	NextCursor string  `json:"next_cursor"`
}

func getPage(address string) (p page, err error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return p, err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("BEARER"))
	response, err := (&http.Client{Timeout: 15 * time.Second}).Do(request)
	if err != nil {
		return p, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return p, errors.New("the order list answers " + response.Status)
	}
	err = json.UnmarshalRead(response.Body, &p)
	return p, err
}
