package shop

import (
	"context"
	"encoding/base64"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// The rows in a page.
const (
	DefaultPageRows = 50
	MaxPageRows     = 200
)

// Paging asks for a page. An empty cursor means the first.
type Paging struct {
	Limit  int64
	Cursor string
}

// Page is a part of a list. NextCursor is nil on the last.
type Page[Row any] struct {
	Items      []Row   `json:"items"`
	NextCursor *string `json:"next_cursor"`
}

// A position is the sort key of a page's last row. The next page starts from it in an index, so
// rows added meanwhile shift nothing, and the last page costs what the first does.
type position struct {
	List   string `json:"l"`
	Number int64  `json:"n,omitzero"`
	Key    string `json:"k,omitzero"`
}

func (p position) cursor() (string, error) {
	text, err := json.Marshal(p)
	return base64.RawURLEncoding.EncodeToString(text), err
}

func parseCursor(cursor, list string) (*position, error) {
	if cursor == "" {
		return nil, nil
	}
	var p position
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(text, &p) != nil || p.List != list {
		return nil, InvalidField("cursor", "be a next_cursor of this list, sent with the same filters")
	}
	return &p, nil
}

// A list is what differs between one paged list and another.
type list[Row any] struct {
	name       string
	query      func(db *gorm.DB, after *position) *gorm.DB // after is nil for the first page
	complete   func(db *gorm.DB, rows []Row) error         // optional
	positionOf func(Row) position
}

func (l list[Row]) page(ctx context.Context, s *Shop, paging Paging) (page Page[Row], err error) {
	if err := checkRange("limit", paging.Limit, 1, MaxPageRows); err != nil {
		return page, err
	}
	after, err := parseCursor(paging.Cursor, l.name)
	if err != nil {
		return page, err
	}
	limit, more := int(paging.Limit), false
	err = s.briefly(ctx, func(db *gorm.DB) error {
		err := l.query(db, after).Limit(limit + 1).Find(&page.Items).Error
		if more = len(page.Items) > limit; more {
			page.Items = page.Items[:limit]
		}
		if err != nil || l.complete == nil {
			return err
		}
		return l.complete(db, page.Items)
	})
	if err != nil || !more {
		return page, err
	}
	last := l.positionOf(page.Items[limit-1])
	last.List = l.name
	cursor, err := last.cursor()
	page.NextCursor = &cursor
	return page, err
}

// from sets a query's tables as they are written, joins and index hints included.
func from(db *gorm.DB, tables string) *gorm.DB {
	return db.Select("*").Clauses(clause.From{Tables: []clause.Table{{Name: tables, Raw: true}}})
}
