package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
)

// A skuRow keeps flash as text, so that a damaged one fails its SKU and not the whole query.
type skuRow struct {
	ID                        string `gorm:"column:sku;primaryKey"`
	Name                      string
	Price                     int64
	OnSale                    bool
	Flash                     *string
	UnpaidLimit               *int64
	StockSKU                  string
	Available, Reserved, Sold int64
	OnHand, Short             int64
	Version, TermsVersion     int64
	NowMs                     millis.Time `gorm:"->"`
}

func (skuRow) TableName() string { return "{skus}" }

func (r skuRow) sku() shop.SKU {
	sku := shop.SKU{
		ID: r.ID, Name: r.Name, Price: r.Price, OnSale: r.OnSale, UnpaidLimit: r.UnpaidLimit, StockSKU: r.StockSKU,
		Available: r.Available, Reserved: r.Reserved, Sold: r.Sold, OnHand: r.OnHand, Short: r.Short, Version: r.Version, TermsVersion: r.TermsVersion,
	}
	if r.Flash == nil || *r.Flash == "" {
		return sku
	}
	err := json.Unmarshal([]byte(*r.Flash), &sku.Flash)
	if err := cmp.Or(err, sku.Flash.Check()); err != nil {
		//nolint:errorlint // wrapped, a refusal from Check would blame the caller
		sku.Flash, sku.OnSale, sku.Damage = nil, false, fmt.Errorf("the flash column of SKU %q is damaged, and a PUT of the SKU replaces it: %v", r.ID, err)
	}
	return sku
}

func rowOfSKU(sku shop.SKU) (skuRow, error) {
	row := skuRow{
		ID: sku.ID, Name: sku.Name, Price: sku.Price, OnSale: sku.OnSale, UnpaidLimit: sku.UnpaidLimit, StockSKU: sku.StockSKU,
		Available: sku.Available, Reserved: sku.Reserved, Sold: sku.Sold, OnHand: sku.OnHand, Short: sku.Short, Version: sku.Version, TermsVersion: sku.TermsVersion,
	}
	if sku.Flash == nil {
		return row, nil
	}
	flash, err := json.Marshal(sku.Flash)
	row.Flash = new(string(flash))
	return row, err
}

func skusOf(rows []skuRow) []shop.SKU {
	skus := make([]shop.SKU, len(rows))
	for i, row := range rows {
		skus[i] = row.sku()
	}
	return skus
}

// ScanSKUs runs a query for SKUs with the column now_ms. The time is 0 if there is no row.
func ScanSKUs(query *gorm.DB) ([]shop.SKU, millis.Time, error) {
	rows, err := database.Scan[skuRow](query)
	if err != nil || len(rows) == 0 {
		return nil, 0, err
	}
	return skusOf(rows), rows[0].NowMs, nil
}

// SKUs returns those of the SKUs that exist, by ID.
func SKUs(db *gorm.DB, ids []string) (map[string]shop.SKU, error) {
	rows, err := findAll[skuRow](db, "sku IN ?", ids)
	skus := make(map[string]shop.SKU, len(rows))
	for _, row := range rows {
		skus[row.ID] = row.sku()
	}
	return skus, err
}

// SKUPage lists the catalogue in the order of its IDs.
func SKUPage(db *gorm.DB, filter shop.SKUFilter, paging shop.Paging) (shop.Page[shop.SKU], error) {
	page, err := list[skuRow]{
		name: "skus",
		query: func(db *gorm.DB, after *position) *gorm.DB {
			if after != nil {
				db = db.Where("sku > ?", after.Key)
			}
			if filter.IDs != nil {
				db = db.Where("sku IN ?", filter.IDs)
			}
			if filter.OnSale != nil {
				db = db.Where("on_sale = ?", *filter.OnSale)
			}
			return db.Order("sku")
		},
		positionOf: func(row skuRow) position { return position{Key: row.ID} },
	}.page(db, paging)
	damagedOffSale := func(sku shop.SKU) bool { return filter.OnSale != nil && sku.OnSale != *filter.OnSale }
	return shop.Page[shop.SKU]{Items: slices.DeleteFunc(skusOf(page.Items), damagedOffSale), NextCursor: page.NextCursor}, err
}

// SKUsWithLeadingZero returns their IDs.
func SKUsWithLeadingZero(db *gorm.DB) (ids []string, err error) {
	err = db.Model(&skuRow{}).Where("sku >= '0' AND sku < '1'").Pluck("sku", &ids).Error
	return ids, err
}

func loadSharers(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	rows, err := findAll[skuRow](from(db, "{skus} "+database.UseIndex(db, "skus_by_shelf")), "stock_sku IN ?", reads.Shelves)
	for _, row := range rows {
		if w.SKUs[row.ID] == nil {
			w.UnguardedSharers[row.StockSKU] = append(w.UnguardedSharers[row.StockSKU], row.sku())
		}
	}
	return err
}

// saveSKUs stores new SKUs, and what the guard's UPDATE leaves: the terms, and what is on the shelf.
// Such changes are exact, so that UPDATE has just found each row as it was read.
func saveSKUs(tx *gorm.DB, w *shop.UnitOfWork) error {
	var made, edited, counted []skuRow
	for _, sku := range w.SKUs {
		var rows *[]skuRow
		switch {
		case sku.Read == nil:
			rows = &made
		case sku.TermsVersion != sku.Read.TermsVersion:
			rows = &edited
		case sku.OnHand != sku.Read.OnHand || sku.Short != sku.Read.Short:
			rows = &counted // its terms may be damaged, and stay as they are
		default:
			continue
		}
		row, err := rowOfSKU(sku.SKU)
		if err != nil {
			return err
		}
		*rows = append(*rows, row)
	}
	key := []string{"sku"}
	if err := overwrite(tx, edited, key, "name", "price", "on_sale", "flash", "unpaid_limit", "stock_sku", "terms_version", "on_hand", "short"); err != nil {
		return err
	}
	if err := overwrite(tx, counted, key, "on_hand", "short"); err != nil {
		return err
	}
	slices.SortFunc(made, func(a, b skuRow) int { return cmp.Compare(a.ID, b.ID) }) // or two makers could deadlock
	return insert(tx, made)
}
