package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lockstock/internal/shop"
)

func (r *reader) readRow(rec record) {
	cell := func(c column) string { return strings.TrimSpace(cellAt(rec.cells, r.header.places[c])) }
	written := strings.Clone(cellAt(rec.cells, r.header.places[skuColumn])) // or it would keep its whole line in memory
	title := strings.Clone(unprotect(cell(nameColumn)))
	row := Row{Number: rec.row, SKU: unprotect(shop.TrimID(written))}
	row.DefaultName, row.IsDraft = r.foreign.nameOf(rec.cells, title), r.foreign.isDraft(rec.cells)
	if at := r.header.places[onSaleColumn]; at >= 0 && at < len(rec.cells) {
		rec.cells[at] = r.foreign.inherit(rec.cells, "on_sale", cell(onSaleColumn))
	}
	if written != row.SKU {
		row.Written, row.MarkedAsText = slices.Compact([]string{unprotect(written), written}), shop.TrimID(written) != row.SKU
	}
	isHeaderAgain := slices.EqualFunc(rec.cells, r.header.names, func(cell, name string) bool { return strings.TrimSpace(cell) == name })
	if isHeaderAgain || r.foreign.isNoProduct(rec.cells, row.SKU) || row.SKU == "" && cell(priceColumn) == "" && (r.foreign.isExport || cell(countedColumn) == "") {
		r.NoProducts++
		return
	}
	if title != "" {
		row.Name = new(row.DefaultName)
	}
	faults := len(r.Faults)
	if row.SKU == "" && !r.foreign.isExport {
		r.Faults = append(r.Faults, r.FaultIn(rec.row, "sku", "is empty: give the product's SKU, or delete the row"))
	}
	if row.SKU != "" {
		row.Price = r.readCell(rec, priceColumn, r.readPrice)
		row.OnSale = r.readCell(rec, onSaleColumn, readTruth)
		row.UnpaidLimit = r.readCell(rec, unpaidLimitColumn, r.readLimit)
		row.OnHand = r.readCell(rec, onHandColumn, r.counts.readCount)
		row.Short = r.readCell(rec, shortColumn, r.counts.readCount)
		if !strings.EqualFold(cell(countedColumn), "not stocked") { // Shopify's word for an empty cell
			row.Counted = r.readCell(rec, countedColumn, r.counts.readCount)
		}
	}
	if len(r.Faults) == faults {
		r.Rows = append(r.Rows, row)
		if row.Counted != nil {
			r.counted = append(r.counted, fmt.Sprintf("%q %d %d %q", row.SKU, *row.Counted, *cmp.Or(row.OnHand, new(int64(-1))), cellsAt(rec.cells, r.dates)))
		}
	}
}

// readCell returns nil for a cell that is empty or wrong.
func (r *reader) readCell[T any](rec record, c column, read func(string) (T, error)) *T {
	cell := strings.TrimSpace(cellAt(rec.cells, r.header.places[c]))
	if cell == "" {
		return nil
	}
	value, err := read(strings.TrimPrefix(cell, "'"))
	if err != nil {
		r.Faults = append(r.Faults, Fault{rec.row, r.header.nameOf(c), fmt.Sprintf("%.40q %v", cell, err)})
		return nil
	}
	return &value
}

func (r *reader) readPrice(cell string) (int64, error) {
	price, sign, err := r.prices.readPrice(cell)
	if r.currency = cmp.Or(r.currency, sign); err == nil && sign != "" && sign != r.currency {
		return 0, fmt.Errorf("is not in %s, as an earlier price is: a shop has one currency", r.currency)
	}
	return price, err
}

func (r *reader) readLimit(cell string) (int64, error) {
	if strings.EqualFold(cell, "none") {
		return 0, nil
	}
	limit, err := r.counts.readCount(cell)
	if err == nil && limit == 0 {
		return 0, errors.New("would let nobody order: write 1 or more, or none to lift the limit")
	}
	return limit, err
}

func readTruth(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "true", "yes", "y", "1", "on", "active", "wahr", "vrai", "verdadero", "是", "上架":
		return true, nil
	case "false", "no", "n", "0", "off", "draft", "archived", "falsch", "faux", "falso", "否", "下架":
		return false, nil
	}
	return false, errors.New("is neither true nor false: write one of those, or leave the cell empty")
}
