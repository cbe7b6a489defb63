package service

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// Adjust applies a change to a SKU's stock, or a count of it, once. The call that applied it returns created.
func (s *Service) Adjust(ctx context.Context, caller shop.Caller, sku string, change shop.Change) (adjustment shop.Adjustment, created bool, err error) {
	command := &shop.Adjust{Wanted: shop.Adjustment{SKU: sku, Change: change, CreatedBy: caller.Name}}
	if err := cmp.Or(caller.May(shop.AdjustStock), command.Wanted.Check()); err != nil {
		return adjustment, false, err
	}
	if err := s.checkSKUsExist(ctx, command.SKUs()); err != nil {
		return adjustment, false, err
	}
	err = s.groupCommit(command)
	return command.Result, command.Created, err
}

// Adjustments lists a SKU's adjustments, newest first.
func (s *Service) Adjustments(ctx context.Context, caller shop.Caller, sku string, paging shop.Paging) (page shop.Page[shop.Adjustment], err error) {
	if err := caller.May(shop.ReadRecords); err != nil {
		return page, err
	}
	if _, err := s.findSKU(ctx, sku); err != nil {
		return page, err
	}
	return s.query(ctx, func(db *gorm.DB) (shop.Page[shop.Adjustment], error) { return store.AdjustmentPage(db, sku, paging) })
}

// AllAdjustments lists the whole shop's adjustments, newest first.
func (s *Service) AllAdjustments(ctx context.Context, caller shop.Caller, period shop.Period, paging shop.Paging) (shop.Page[shop.Adjustment], error) {
	return s.records(ctx, caller, func(db *gorm.DB) (shop.Page[shop.Adjustment], error) {
		return store.ShopAdjustmentPage(db, period, paging)
	})
}

// Transfer moves available units between two SKUs of one shelf, once. The call that moved them returns created.
func (s *Service) Transfer(ctx context.Context, caller shop.Caller, input shop.TransferInput) (transfer shop.Transfer, created bool, err error) {
	command := &shop.TransferUnits{Input: input, By: caller.Name}
	if err := cmp.Or(caller.May(shop.AdjustStock), input.Check()); err != nil {
		return transfer, false, err
	}
	if err := s.checkSKUsExist(ctx, command.SKUs()); err != nil {
		return transfer, false, err
	}
	err = s.groupCommit(command)
	return command.Result, command.Created, err
}

// Transfers lists the transfers, newest first.
func (s *Service) Transfers(ctx context.Context, caller shop.Caller, period shop.Period, paging shop.Paging) (shop.Page[shop.Transfer], error) {
	return s.records(ctx, caller, func(db *gorm.DB) (shop.Page[shop.Transfer], error) { return store.TransferPage(db, period, paging) })
}

// Ship records that paid units have left, once. The call that recorded it returns created.
func (s *Service) Ship(ctx context.Context, caller shop.Caller, no string, input shop.ShipmentInput) (shipment shop.Amendment, created bool, err error) {
	return s.fulfil(ctx, caller, no, input.Command)
}

// Return records that paid units are called off or have come back, once. The call that recorded it returns created.
func (s *Service) Return(ctx context.Context, caller shop.Caller, no string, input shop.ReturnInput) (record shop.Amendment, created bool, err error) {
	return s.fulfil(ctx, caller, no, input.Command)
}

func (s *Service) fulfil(ctx context.Context, caller shop.Caller, no string, newCommand func(shop.Caller) (*shop.Fulfil, error)) (shop.Amendment, bool, error) {
	command, fault := newCommand(caller)
	order, err := s.orderToChange(ctx, caller, shop.AdjustStock, no, fault)
	if err != nil {
		return shop.Amendment{}, false, err
	}
	command.Order = order
	err = s.groupCommit(command)
	return command.Result, command.Created, err
}

// Amendments lists the shipments, the returns or the changes of receiver, newest first.
func (s *Service) Amendments(ctx context.Context, caller shop.Caller, of shop.AmendmentType, filter shop.RecordFilter, paging shop.Paging) (shop.Page[shop.Amendment], error) {
	return s.records(ctx, caller, func(db *gorm.DB) (shop.Page[shop.Amendment], error) {
		return store.AmendmentPage(db, of, filter, paging)
	})
}
