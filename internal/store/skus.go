package store

import (
	"cmp"
	"encoding/json"
	"fmt"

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
	Available, Reserved, Sold int64
	Version, TermsVersion     int64
	NowMs                     millis.Time `gorm:"->"`
}

func (skuRow) TableName() string { return "{skus}" }

func (r skuRow) sku() shop.SKU {
	sku := shop.SKU{
		ID: r.ID, Terms: shop.Terms{Name: r.Name, Price: r.Price, OnSale: r.OnSale},
		Available: r.Available, Reserved: r.Reserved, Sold: r.Sold, Version: r.Version, TermsVersion: r.TermsVersion,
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
		ID: sku.ID, Name: sku.Name, Price: sku.Price, OnSale: sku.OnSale,
		Available: sku.Available, Reserved: sku.Reserved, Sold: sku.Sold, Version: sku.Version, TermsVersion: sku.TermsVersion,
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
	var rows []skuRow
	if err := query.Scan(&rows).Error; err != nil || len(rows) == 0 {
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
func SKUPage(db *gorm.DB, paging shop.Paging) (shop.Page[shop.SKU], error) {
	page, err := list[skuRow]{
		name: "skus",
		query: func(db *gorm.DB, after *position) *gorm.DB {
			if after != nil {
				db = db.Where("sku > ?", after.Key)
			}
			return db.Order("sku")
		},
		positionOf: func(row skuRow) position { return position{Key: row.ID} },
	}.page(db, paging)
	return shop.Page[shop.SKU]{Items: skusOf(page.Items), NextCursor: page.NextCursor}, err
}

// saveTerms stores the SKUs that were made or edited.
func saveTerms(tx *gorm.DB, w *shop.UnitOfWork) error {
	var made []skuRow
	for _, sku := range w.SKUs {
		if sku.Read != nil && sku.TermsVersion == sku.Read.TermsVersion {
			continue
		}
		row, err := rowOfSKU(sku.SKU)
		if err == nil && sku.Read != nil {
			err = tx.Select("name", "price", "on_sale", "flash", "terms_version").Updates(&row).Error
		} else {
			made = append(made, row)
		}
		if err != nil {
			return err
		}
	}
	return insert(tx, made)
}

// AdjustmentPage lists a SKU's adjustments, newest first.
func AdjustmentPage(db *gorm.DB, sku string, paging shop.Paging) (shop.Page[shop.Adjustment], error) {
	return list[shop.Adjustment]{
		name: "adjustments",
		query: func(db *gorm.DB, after *position) *gorm.DB {
			db = from(db, "{adjustments} "+database.UseIndex(db, "adjustments_by_sku")).Where("sku = ?", sku).Order("seq DESC")
			if after != nil {
				db = db.Where("seq < ?", after.Number)
			}
			return db
		},
		positionOf: func(a shop.Adjustment) position { return position{Number: a.Seq} },
	}.page(db, paging)
}
