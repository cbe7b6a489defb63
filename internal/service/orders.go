package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/fair"
	"lockstock/internal/shop"
	"lockstock/internal/store"
	"lockstock/internal/token"
)

// Order returns an order. Another buyer's order is not found.
func (s *Service) Order(ctx context.Context, caller shop.Caller, no string) (shop.Order, error) {
	if err := caller.May(shop.ReadOrder); err != nil {
		return shop.Order{}, err
	}
	if len(no) != token.Length {
		return shop.Order{}, shop.UnknownOrder()
	}
	order, found, err := s.findOrder(ctx, no)
	if err == nil && (!found || !caller.CanReach(order.Buyer)) {
		return shop.Order{}, shop.UnknownOrder()
	}
	return order, err
}

func (s *Service) findOrder(ctx context.Context, no string) (order shop.Order, found bool, err error) {
	order, found, err = s.orders.get(ctx, no)
	weighLines(ctx, len(order.Items))
	return order, found, err
}

// Orders lists the orders that match and that the caller can reach.
func (s *Service) Orders(ctx context.Context, caller shop.Caller, filter shop.OrderFilter, paging shop.Paging) (shop.Page[shop.Order], error) {
	filter, err := caller.Narrow(filter)
	if err := cmp.Or(caller.May(shop.ListOrders), err, filter.Check()); err != nil {
		return shop.Page[shop.Order]{}, err
	}
	page, err := query(ctx, s, func(db *gorm.DB) (shop.Page[shop.Order], error) { return store.OrderPage(db, filter, paging) })
	lines := 0
	for _, order := range page.Items {
		lines += len(order.Items)
	}
	weighLines(ctx, lines)
	return page, err
}

// Cancel cancels a pending order. Cancelling again changes nothing.
func (s *Service) Cancel(ctx context.Context, caller shop.Caller, no string) (shop.Order, error) {
	if err := caller.May(shop.CancelOrder); err != nil {
		return shop.Order{}, err
	}
	order, err := s.Order(ctx, caller, no)
	if err == nil {
		err = fair.Reenter(ctx)
	}
	if err == nil {
		order, err = s.close(ctx, order, shop.Closing{CancelReason: shop.CancelReasonFor(caller)})
	}
	if order.Status == shop.Paid {
		return shop.Order{}, &shop.Refusal{Code: shop.AlreadyPaid, Detail: "This order is paid and cannot be cancelled. Ask the shop for a refund."}
	}
	return order, err
}

// close closes an order unless someone else has, and returns it as it then stands, which is never pending.
func (s *Service) close(ctx context.Context, order shop.Order, how shop.Closing) (shop.Order, error) {
	if order.Status != shop.Pending {
		return order, nil
	}
	command := &shop.CloseOrder{Order: order, Closing: how}
	switch err := s.groupCommit(command); {
	case errors.Is(err, shop.ErrNotPending):
		closed, found, err := s.orders.get(ctx, order.No)
		if err == nil && (!found || closed.Status == shop.Pending) {
			return shop.Order{}, fmt.Errorf("order %s was closed, and now is not: %w", order.No, database.ErrNotPrimary)
		}
		return closed, err
	case err != nil:
		return shop.Order{}, err
	}
	order.Close(command.Closing)
	return order, nil
}
