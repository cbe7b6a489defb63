package service

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"lockstock/internal/shop"
	"lockstock/internal/stock"
	"lockstock/internal/store"
)

// Import applies rows of a spreadsheet, each whole or not at all. It returns the error of each.
func (s *Service) Import(_ context.Context, caller shop.Caller, rows []*shop.ImportRow) []error {
	return importWith(caller, rows, s.writes.DoAll)
}

// PreviewImport decides the rows as [Service.Import] would now. It locks nothing, and stores nothing.
func (s *Service) PreviewImport(ctx context.Context, caller shop.Caller, rows []*shop.ImportRow) []error {
	return importWith(caller, rows, func(jobs []*job) []error {
		return slices.Repeat([]error{s.withTimeout(ctx, func(db *gorm.DB) error {
			a := newAttempt(batchOf(jobs...), stock.Optimistic{DB: db})
			guard, err := a.strategy.Guard(db.Statement.Context, a.skus)
			if err != nil {
				return err
			}
			work, err := a.load(guard)
			for i := 0; err == nil && i < len(jobs); i++ {
				jobs[i].refusal = jobs[i].command.Decide(work)
			}
			return guard.Release(err)
		})}, len(jobs))
	})
}

func importWith(caller shop.Caller, rows []*shop.ImportRow, run func([]*job) []error) []error {
	if err := caller.May(shop.EditCatalogue); err != nil {
		return slices.Repeat([]error{err}, len(rows))
	}
	commands := make([]shop.Command, len(rows))
	for i, row := range rows {
		row.By, commands[i] = caller.Name, row
	}
	return runAll(commands, run)
}

// SKUsWithLeadingZero returns the IDs that a spreadsheet may have shortened.
func (s *Service) SKUsWithLeadingZero(ctx context.Context, caller shop.Caller) ([]string, error) {
	if err := caller.May(shop.ReadCatalogue); err != nil {
		return nil, err
	}
	return s.query(ctx, store.SKUsWithLeadingZero)
}
