package shop

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"lockstock/internal/stock"
)

// Offer is the terms that an admin asks a SKU to be sold under.
type Offer struct {
	Name   string       `json:"name"`
	Price  *int64       `json:"price"`
	OnSale *bool        `json:"on_sale,omitzero"` // true if left out
	Flash  *stock.Flash `json:"flash,omitzero"`
}

func (o Offer) terms() (terms stock.Terms, err error) {
	if err := cmp.Or(checkText("name", o.Name, maxNameChars), checkMoney("price", o.Price)); err != nil {
		return terms, err
	}
	terms = stock.Terms{Name: o.Name, Price: *o.Price, OnSale: o.OnSale == nil || *o.OnSale}
	if o.Flash != nil {
		terms.Flash, err = checkedFlash(*o.Flash)
	}
	return terms, err
}

// PutSKU makes a SKU or replaces its terms. It never changes stock.
func (s *Shop) PutSKU(id string, offer Offer) (sku stock.SKU, created bool, err error) {
	if _, err := offer.terms(); err != nil {
		return stock.SKU{}, false, err
	}
	e := &editSKU{id: id, mayCreate: true, revise: func(Offer) (Offer, error) { return offer, nil }}
	err = s.edit(e)
	return e.result, e.created, err
}

// ReviseSKU replaces a SKU's terms with what revise makes of the current ones. No other edit comes between.
func (s *Shop) ReviseSKU(id string, revise func(current Offer) (Offer, error)) (stock.SKU, error) {
	e := &editSKU{id: id, revise: revise}
	err := s.edit(e)
	return e.result, err
}

func (s *Shop) edit(e *editSKU) error {
	if err := checkID("sku", e.id); err != nil {
		return err
	}
	return s.write(e)
}

// editSKU is the command that sets a SKU's terms.
type editSKU struct {
	id        string
	mayCreate bool
	revise    func(Offer) (Offer, error)

	result  stock.SKU
	created bool
}

func (e *editSKU) skus() []string { return []string{e.id} }

// ask looks ahead for the orders that follow in the same batch. They need the allowances of the window
// that this edit sets, and the time, which does not come with a SKU that is new.
func (e *editSKU) ask(q *questions) {
	current, exists := q.terms[e.id]
	if revised, err := e.revised(current, exists); err == nil {
		q.terms[e.id], q.clock = revised, q.clock || !exists
	}
}

func (e *editSKU) decide(l *ledger) error {
	a, exists := l.skus[e.id]
	if !exists {
		a = &account{SKU: stock.SKU{ID: e.id}}
	}
	if a.Damage != nil && !e.mayCreate { // a patch would keep terms that nobody can read
		return a.Damage
	}
	terms, err := e.revised(a.Terms, exists)
	if err != nil {
		return err
	}
	a.Terms, a.Damage, a.changed, a.exact = terms, nil, true, true
	a.TermsVersion++
	l.skus[e.id], e.result, e.created = a, a.SKU, !exists
	return nil
}

func (e *editSKU) revised(current stock.Terms, exists bool) (stock.Terms, error) {
	if !exists && !e.mayCreate {
		return stock.Terms{}, unknownSKU(e.id)
	}
	if !exists {
		if err := checkNewSKU(e.id); err != nil {
			return stock.Terms{}, err
		}
	}
	offer, err := e.revise(Offer{current.Name, &current.Price, &current.OnSale, current.Flash})
	if err != nil {
		return stock.Terms{}, err
	}
	return offer.terms()
}

// SKU returns a SKU with its committed stock.
func (s *Shop) SKU(id string) (stock.SKU, error) {
	if err := checkID("sku", id); err != nil {
		return stock.SKU{}, err
	}
	sku, found, err := s.skus.get(id)
	if err == nil && !found {
		err = unknownSKU(id)
	}
	return sku, cmp.Or(err, sku.Damage)
}

func loadSKUs(db *gorm.DB, ids []string) (map[string]stock.SKU, error) {
	rows, err := selectFor[stock.Row](db, "SELECT * FROM {skus} WHERE sku IN ?", ids)
	skus := make(map[string]stock.SKU, len(rows))
	for _, row := range rows {
		skus[row.ID] = row.SKU()
	}
	return skus, err
}

// SKUs lists the catalogue in the order of its IDs.
func (s *Shop) SKUs(ctx context.Context, paging Paging) (Page[stock.SKU], error) {
	rows, err := list[stock.Row]{
		name: "skus",
		query: func(db *gorm.DB, after *position) *gorm.DB {
			if after != nil {
				db = db.Where("sku > ?", after.Key)
			}
			return db.Table("{skus}").Order("sku")
		},
		positionOf: func(sku stock.Row) position { return position{Key: sku.ID} },
	}.page(ctx, s, paging)
	page := Page[stock.SKU]{NextCursor: rows.NextCursor}
	for _, row := range rows.Items {
		sku := row.SKU()
		if sku.Damage != nil {
			s.damage.Report(sku.Damage)
		}
		page.Items = append(page.Items, sku)
	}
	return page, err
}
