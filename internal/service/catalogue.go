package service

import (
	"cmp"
	"context"
	"errors"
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
func (s *Service) SKUs(ctx context.Context, caller shop.Caller, filter shop.SKUFilter, paging shop.Paging) (shop.Page[shop.SKU], error) {
	if err := cmp.Or(caller.May(shop.ReadCatalogue), filter.Check()); err != nil {
		return shop.Page[shop.SKU]{}, err
	}
	page, err := s.query(ctx, func(db *gorm.DB) (shop.Page[shop.SKU], error) { return store.SKUPage(db, filter, paging) })
	for _, sku := range page.Items {
		if sku.Damage != nil {
			s.damage.Report(sku.Damage)
		}
	}
	return page, err
}

// PutSKU makes a SKU or replaces its terms.
func (s *Service) PutSKU(ctx context.Context, caller shop.Caller, id string, input shop.SKUInput) (sku shop.SKU, created bool, err error) {
	_, err = input.Terms()
	if err := cmp.Or(caller.May(shop.EditCatalogue), err, shop.CheckID("sku", id), ctx.Err()); err != nil {
		return sku, false, err
	}
	command := &shop.EditSKU{ID: id, Replace: true, Revise: func(shop.SKUInput) (shop.SKUInput, error) { return input, nil }}
	if err = s.edit(command); err == nil {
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
	err := s.edit(command)
	return command.Result, err
}

func (s *Service) edit(command *shop.EditSKU) error {
	err := s.groupCommit(command)
	if shelf, missing := errors.AsType[shop.UnguardedError](err); missing {
		unknown := shop.UnknownSKU(shelf[0])
		unknown.Field = "stock_sku"
		return unknown
	}
	return err
}
