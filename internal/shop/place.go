package shop

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"lockstock/internal/config"
	"lockstock/internal/outbox"
	"lockstock/internal/platform/millis"
)

var (
	errNumberTaken = errors.New("the order number is taken")
	errCartChanged = errors.New("the cart has changed since it was read")
)

// placeOrder is the command that makes an order: available → reserved.
type placeOrder struct {
	buyer      string
	submission Submission
	lines      []Line
	cartLines  []int64 // the IDs of the lines, if they come from the cart
	issuedAt   millis.Time
	timeout    time.Duration // of a line that has none of its own

	order Order
}

func (p *placeOrder) skus() []string {
	skus := make([]string, len(p.lines))
	for i, line := range p.lines {
		skus[i] = line.SKU
	}
	return skus
}

func (p *placeOrder) ask(q *questions) {
	q.newOrders = append(q.newOrders, p.submission.Token)
	q.cartLines = append(q.cartLines, p.cartLines...)
	for _, line := range p.lines {
		if flash := q.terms[line.SKU].Flash; flash != nil {
			q.allowances = append(q.allowances, allowanceKey{line.SKU, millis.Of(flash.StartsAt), p.buyer})
		}
	}
}

// decide checks every line before it takes any, so an order gets all its lines or none.
func (p *placeOrder) decide(l *ledger) error {
	if err := p.checkStillWanted(l); err != nil {
		return err
	}
	order, err := p.price(l)
	if err != nil {
		return err
	}
	if err := p.checkGoods(l, order); err != nil {
		return err
	}

	for _, item := range order.Items {
		l.skus[item.SKU].move(-item.Quantity, +item.Quantity, 0)
		l.useAllowance(item, p.buyer, +item.Quantity)
	}
	for _, id := range p.cartLines {
		delete(l.liveCartLines, id)
		l.orderedCartLines = append(l.orderedCartLines, id)
		l.outgoing.Schedule(outbox.ClearCart, l.now, strconv.FormatInt(id, 10))
	}
	l.statuses[order.No] = Pending
	l.placed = append(l.placed, order)
	l.outgoing.Schedule(outbox.Expire, order.ExpiresAt, order.No)
	p.order = order
	return nil
}

func (p *placeOrder) checkStillWanted(l *ledger) error {
	if _, taken := l.statuses[p.submission.Token]; taken {
		return errNumberTaken
	}
	for _, id := range p.cartLines {
		if !l.liveCartLines[id] {
			return errCartChanged
		}
	}
	for _, line := range p.lines {
		if l.skus[line.SKU] == nil {
			return unknownSKU(line.SKU)
		}
		if damage := l.skus[line.SKU].Damage; damage != nil {
			return damage
		}
	}
	if err := checkClock(l.now); err != nil {
		return err
	}
	if l.now.Sub(p.issuedAt).Abs() > attemptLife {
		return tokenInvalid()
	}
	return nil
}

// price writes the order out at the SKUs' terms.
func (p *placeOrder) price(l *ledger) (Order, error) {
	order := Order{
		No: p.submission.Token, Buyer: p.buyer, Status: Pending, Items: make([]Item, len(p.lines)),
		Receiver: p.submission.Receiver, RequestHash: p.submission.hash(), CreatedAt: l.now,
	}
	shortest := config.MaxOrderTimeout
	for i, line := range p.lines {
		sku := l.skus[line.SKU]
		if sku.Price > (MaxNumber-order.Total)/line.Quantity {
			return Order{}, InvalidField("items", fmt.Sprintf("come to a total of at most %d", MaxNumber))
		}
		order.Total += sku.Price * line.Quantity
		order.Items[i] = Item{OrderNo: order.No, Line: int64(i), SKU: sku.ID, Name: sku.Name, Price: sku.Price, Quantity: line.Quantity, CreatedAt: l.now}
		if sku.Flash != nil {
			order.Items[i].Window, order.Items[i].PerBuyer = new(millis.Of(sku.Flash.StartsAt)), sku.Flash.PerBuyer
		}
		shortest = min(shortest, timeoutOf(sku.Flash, p.timeout))
	}
	order.ExpiresAt = l.now.Add(shortest)
	return order, nil
}

func (p *placeOrder) checkGoods(l *ledger, order Order) error {
	for _, item := range order.Items {
		sku := l.skus[item.SKU]
		switch {
		case !sku.OnSale:
			return &Refusal{Code: NotOnSale, SKU: sku.ID, Detail: "This SKU is off sale. Order without it, with a new token."}
		case !isOpen(sku.Flash, l.now):
			return &Refusal{Code: NotOnSale, SKU: sku.ID, Detail: "This SKU sells only inside its flash window. Order then, with a new token."}
		case item.PerBuyer != nil && l.allowances[allowanceOf(item, p.buyer)]+item.Quantity > *item.PerBuyer:
			return &Refusal{Code: LimitExceeded, SKU: sku.ID, Detail: fmt.Sprintf("The limit is %d a buyer, pending orders included. Order fewer, with a new token.", *item.PerBuyer)}
		case item.Quantity > sku.Available:
			sku.exact = true // this stands only if nobody has restocked meanwhile
			return &Refusal{Code: SoldOut, SKU: sku.ID, Detail: "Too few units are left. Order fewer or later, with a new token."}
		}
	}
	if expected := p.submission.ExpectedTotal; expected != nil && *expected != order.Total {
		return &Refusal{Code: PriceChanged, Field: "expected_total", Detail: fmt.Sprintf("The total is now %d. Show it to the buyer, and order with a new token.", order.Total)}
	}
	return nil
}
