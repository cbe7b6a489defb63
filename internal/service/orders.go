package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/fair"
	"lockstock/internal/platform/millis"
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
	page, err := s.query(ctx, func(db *gorm.DB) (shop.Page[shop.Order], error) { return store.OrderPage(db, filter, paging) })
	lines := 0
	for _, order := range page.Items {
		lines += len(order.Items)
	}
	weighLines(ctx, lines)
	return page, err
}

// Cancel cancels a pending order. Cancelling again changes nothing.
func (s *Service) Cancel(ctx context.Context, caller shop.Caller, no string) (shop.Order, error) {
	order, err := s.orderToChange(ctx, caller, shop.CancelOrder, no, nil)
	if err == nil {
		order, err = s.close(ctx, order, shop.Closing{CancelReason: shop.CancelReasonFor(caller)})
	}
	if order.Status == shop.Paid {
		return shop.Order{}, &shop.Refusal{Code: shop.AlreadyPaid, Detail: "This order is paid and cannot be cancelled. The shop can take its units back as a return."}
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
	command.Current.Close(command.Closing)
	return command.Current, nil
}

// orderToChange returns an order, for an action that the caller may do and whose request is free of faults.
func (s *Service) orderToChange(ctx context.Context, caller shop.Caller, action shop.Action, no string, fault error) (shop.Order, error) {
	if err := cmp.Or(caller.May(action), fault); err != nil {
		return shop.Order{}, err
	}
	order, err := s.Order(ctx, caller, no)
	if err == nil {
		err = fair.Reenter(ctx)
	}
	return order, err
}

// Extend moves a pending order's deadline later. An earlier time changes nothing.
func (s *Service) Extend(ctx context.Context, caller shop.Caller, no string, extension shop.Extension) (shop.Order, error) {
	order, err := s.orderToChange(ctx, caller, shop.PayOrder, no, extension.Check())
	if err != nil {
		return shop.Order{}, err
	}
	command := &shop.ExtendOrder{Order: order, Until: millis.Of(extension.Until)}
	err = s.groupCommit(command)
	return command.Order, err
}

// PatchOrder replaces an order's receiver.
func (s *Service) PatchOrder(ctx context.Context, caller shop.Caller, no string, patch shop.OrderPatch) (shop.Order, error) {
	order, err := s.orderToChange(ctx, caller, shop.ChangeReceiver, no, patch.Check())
	if err != nil {
		return shop.Order{}, err
	}
	command := &shop.ReplaceReceiver{Order: order, Receiver: patch.Receiver, By: caller}
	err = s.groupCommit(command)
	return command.Order, err
}
