package shop

// EditSKU is the command that sets a SKU's terms. It brings no unit in, and takes none out.
type EditSKU struct {
	ID string
	// Replace is set when the current terms do not matter, and the SKU need not exist.
	Replace bool
	Revise  func(current SKUInput) (SKUInput, error)

	Result  SKU
	Created bool
}

// SKUs implements [Command].
func (e *EditSKU) SKUs() []string { return []string{e.ID} }

// Reads looks ahead for the orders that follow in the same batch. They need the allowances of the window
// that this edit sets, and the time, which does not come with a SKU that is new.
func (e *EditSKU) Reads(r *ReadSet) {
	current, exists := r.terms[e.ID]
	revised, err := e.revised(current, exists)
	if err != nil {
		return
	}
	if r.Clock = r.Clock || !exists; revised.StockSKU == current.StockSKU {
		r.terms[e.ID] = revised
	} else { // only Decide can tell whether a move is allowed. If it is, those that follow run again.
		r.Shelves = append(r.Shelves, e.ID)
	}
	if revised.UnpaidLimit != nil && !r.countsUnpaid(e.ID) {
		r.Recounts = append(r.Recounts, e.ID)
	}
}

// Decide implements [Command].
func (e *EditSKU) Decide(w *UnitOfWork) error {
	sku, exists := w.SKUs[e.ID]
	if !exists {
		sku = &SKUState{ID: e.ID}
	}
	if sku.moved {
		return ErrRunAgain
	}
	w.guardRecount(sku)
	if sku.Damage != nil && !e.Replace { // a patch would keep terms that nobody can read
		return sku.Damage
	}
	terms, err := e.revised(sku.Terms, exists)
	moves := err == nil && terms.StockSKU != sku.StockSKU
	if moves {
		err = w.checkMoveTo(sku, terms.StockSKU)
	}
	if err != nil {
		return err
	}
	sku.Terms, sku.Damage, sku.changed, sku.exact = terms, nil, true, true
	sku.TermsVersion, sku.moved = sku.TermsVersion+1, moves
	if w.SKUs[e.ID] = sku; moves && terms.StockSKU != "" {
		w.joinShelf(sku)
	}
	e.Result, e.Created = sku.SKU, !exists
	return nil
}

func (e *EditSKU) revised(current Terms, exists bool) (Terms, error) {
	if !exists && !e.Replace {
		return Terms{}, UnknownSKU(e.ID)
	}
	input, err := e.Revise(current.Input())
	if err == nil && !exists {
		err = checkNewSKU(e.ID)
	}
	if err != nil {
		return Terms{}, err
	}
	return input.Terms()
}
