package store

import (
	"encoding/base64"
	"encoding/json/v2"

	"lockstock/internal/shop"

	"gorm.io/gorm"
)

// A position is the sort key of a page's last row. The next page starts from it in an index, so
// rows added meanwhile shift nothing, and the last page costs what the first does.
type position struct {
	List   string `json:"l"`
	Number int64  `json:"n,omitzero"`
	Key    string `json:"k,omitzero"`
	Seq    int64  `json:"s,omitzero"`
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
		return nil, shop.InvalidField("cursor", "be a next_cursor of this list, sent with the same filters")
	}
	return &p, nil
}

// A list is what differs between one paged list and another. On the first page, after is nil.
type list[Row any] struct {
	name       string
	query      func(db *gorm.DB, after *position) *gorm.DB
	positionOf func(Row) position

	// These are optional.
	scanLimit func(db *gorm.DB, after *position) (*position, error) // runs first: where query will stop looking, or nil
	fitting   func(rows []Row) int                                  // how many rows a page has room for
	complete  func(db *gorm.DB, rows []Row) error
}

func (l list[Row]) page(db *gorm.DB, paging shop.Paging) (page shop.Page[Row], err error) {
	if err := paging.Check(); err != nil {
		return page, err
	}
	after, err := parseCursor(paging.Cursor, l.name)
	if err != nil {
		return page, err
	}
	var next *position
	page.Items, next, err = l.read(db, after, int(paging.Limit))
	if err != nil || next == nil {
		return page, err
	}
	next.List = l.name
	cursor, err := next.cursor()
	page.NextCursor = &cursor
	return page, err
}

// read returns the rows of a page, and the position that the next page starts after, if there is one.
func (l list[Row]) read(db *gorm.DB, after *position, limit int) (rows []Row, next *position, err error) {
	if l.scanLimit != nil {
		if next, err = l.scanLimit(db, after); err != nil {
			return nil, nil, err
		}
	}
	if err := l.query(db, after).Limit(limit + 1).Find(&rows).Error; err != nil {
		return nil, nil, err
	}
	if l.fitting != nil {
		limit = min(limit, l.fitting(rows))
	}
	more := len(rows) > limit
	rows = rows[:min(len(rows), limit)]
	if l.complete != nil {
		err = l.complete(db, rows)
	}
	if more {
		next = new(l.positionOf(rows[limit-1]))
	}
	return rows, next, err
}
