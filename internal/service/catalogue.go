package service

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"

	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// SKU returns a SKU with its committed stock.
func (s *Service) SKU(ctx context.Context, caller shop.Caller, id string) (shop.SKU, error) {
	if err := caller.May(shop.ReadCatalogue); err != nil {
		return shop.SKU{}, err
	}
	sku, err := s.findSKU(ctx, id)
	return sku, cmp.Or(err, sku.Damage)
}

func (s *Service) findSKU(ctx context.Context, id string) (shop.SKU, error) {
	if err := shop.CheckID("sku", id); err != nil {
		return shop.SKU{}, err
	}
	sku, found, err := s.skus.get(ctx, id)
	if found {
		s.knownSKUs.Add(id, struct{}{})
	} else if err == nil {
		err = shop.UnknownSKU(id)
	}
	return sku, err
}

// checkSKUsExist refuses the first SKU that does not exist. A lock on it would cost as much as a real one, and leave a row behind.
func (s *Service) checkSKUsExist(ctx context.Context, ids []string) error {
	unknown := slices.DeleteFunc(slices.Clone(ids), s.knownSKUs.Contains)
	if len(unknown) == 0 {
		return ctx.Err()
	}
	for _, sku := range s.skus.getAll(unknown) {
		switch {
		case sku.err != nil:
			return sku.err
		case !sku.found:
			return shop.UnknownSKU(sku.key)
		}
		s.knownSKUs.Add(sku.key, struct{}{})
	}
	return nil
}

// SKUs lists the catalogue in the order of its IDs.
func (s *Service) SKUs(ctx context.Context, caller shop.Caller, paging shop.Paging) (shop.Page[shop.SKU], error) {
	if err := caller.May(shop.ReadCatalogue); err != nil {
		return shop.Page[shop.SKU]{}, err
	}
	page, err := query(ctx, s, func(db *gorm.DB) (shop.Page[shop.SKU], error) { return store.SKUPage(db, paging) })
	for _, sku := range page.Items {
		if sku.Damage != nil {
			s.damage.Report(sku.Damage)
		}
	}
	return page, err
}

// PutSKU makes a SKU or replaces its terms. It never changes stock.
func (s *Service) PutSKU(ctx context.Context, caller shop.Caller, id string, input shop.SKUInput) (sku shop.SKU, created bool, err error) {
	_, err = input.Terms()
	if err := cmp.Or(caller.May(shop.EditCatalogue), err, shop.CheckID("sku", id), ctx.Err()); err != nil {
		return sku, false, err
	}
	command := &shop.EditSKU{ID: id, Replace: true, Revise: func(shop.SKUInput) (shop.SKUInput, error) { return input, nil }}
	if err = s.groupCommit(command); err == nil {
		s.knownSKUs.Add(id, struct{}{})
	}
	return command.Result, command.Created, err
}

// PatchSKU replaces a SKU's terms with what revise makes of the current ones. No other edit comes between.
func (s *Service) PatchSKU(ctx context.Context, caller shop.Caller, id string, revise func(current shop.SKUInput) (shop.SKUInput, error)) (shop.SKU, error) {
	if err := cmp.Or(caller.May(shop.EditCatalogue), shop.CheckID("sku", id)); err != nil {
		return shop.SKU{}, err
	}
	if err := s.checkSKUsExist(ctx, []string{id}); err != nil {
		return shop.SKU{}, err
	}
	command := &shop.EditSKU{ID: id, Revise: revise}
	err := s.groupCommit(command)
	return command.Result, err
}

// Adjust applies a change to a SKU's available stock, once. The call that applied it returns created.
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
	return query(ctx, s, func(db *gorm.DB) (shop.Page[shop.Adjustment], error) { return store.AdjustmentPage(db, sku, paging) })
}
