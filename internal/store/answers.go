package store

import (
	"encoding/json/v2"
	"fmt"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
)

// InsertAnswers stores what became of each token. Its primary key is what makes an answer final.
func InsertAnswers(tx *gorm.DB, answers []shop.Answer) error {
	rows := database.Rows{Expected: len(answers)}
	soldOut := map[string]string{} // by SKU: in a sale that is sold out, a whole batch has the same refusal
	for _, a := range answers {
		var refusal string
		plain := a.Refusal != nil && isPlainSoldOut(a.Refusal)
		if plain {
			refusal = soldOut[a.SKU]
		}
		if a.Refusal != nil && refusal == "" {
			stored := *a.Refusal
			if plain {
				stored.Detail, stored.Items = "", nil // they would be most of each row
			}
			text, err := json.Marshal(stored)
			if err != nil {
				return err
			}
			if refusal = string(text); plain {
				soldOut[a.SKU] = refusal
			}
		}
		rows.Add(a.Token, a.Buyer, a.RequestHash, refusal, int64(a.At))
	}
	return markHeld(rows.Insert(tx, "{answers} (token, buyer, request_hash, refusal, answered_at_ms)"))
}

// isPlainSoldOut reports the commonest refusal, which its SKU says all about.
func isPlainSoldOut(r *shop.Refusal) bool {
	return r.Detail == shop.SoldOutDetail && len(r.Items) == 1 && r.Items[0] == shop.ShortLine{SKU: r.SKU}
}

// A StoredAnswer is an answer, and the database's clock when it was read.
type StoredAnswer struct {
	shop.Answer
	Now millis.Time
}

type answerRow struct {
	Token, Buyer, Refusal string
	RequestHash           int64
	AnsweredAtMs, NowMs   millis.Time
}

func (answerRow) TableName() string { return "{answers}" }

func (r answerRow) answer() (a shop.Answer, err error) {
	a = shop.Answer{Token: r.Token, Buyer: r.Buyer, RequestHash: r.RequestHash, At: r.AnsweredAtMs}
	if r.Refusal != "" {
		a.Refusal = new(shop.Refusal)
		if err := json.Unmarshal([]byte(r.Refusal), a.Refusal); err != nil {
			return a, fmt.Errorf("the answer to token %s is damaged: %w", r.Token, err)
		}
		if a.Detail == "" {
			a.Detail, a.Items = shop.SoldOutDetail, []shop.ShortLine{{SKU: a.SKU}}
		}
	}
	return a, nil
}

// Answers returns the answers of those tokens that have one, by token.
func Answers(db *gorm.DB, tokens []string) (map[string]StoredAnswer, error) {
	rows, err := findAll[answerRow](db.Select("*, {now_ms} AS now_ms"), "token IN ?", tokens)
	answers := make(map[string]StoredAnswer, len(rows))
	for _, row := range rows {
		answer, err := row.answer()
		if err != nil {
			return nil, err
		}
		answers[row.Token] = StoredAnswer{answer, row.NowMs}
	}
	return answers, err
}

// maxAnswersScanned bounds the rows that one page of refusals looks at. An index by buyer would slow every order.
const maxAnswersScanned = 500_000

// RefusalPage lists the refusals that still replay, latest token first, of one buyer or of all if buyer is empty.
// A page can be short, or empty, and not be the last.
func RefusalPage(db *gorm.DB, buyer string, paging shop.Paging) (page shop.Page[shop.Answer], err error) {
	var until []string
	keyRange := func(db *gorm.DB, after *position) *gorm.DB {
		if after != nil {
			db = db.Where("token < ?", after.Key)
		}
		if len(until) > 0 {
			db = db.Where("token >= ?", until[0])
		}
		return db.Model(&answerRow{}).Order("token DESC")
	}
	rows, err := list[answerRow]{
		name: "refusals",
		scanLimit: func(db *gorm.DB, after *position) (*position, error) {
			if err := keyRange(db, after).Offset(maxAnswersScanned-1).Limit(1).Pluck("token", &until).Error; err != nil || len(until) == 0 {
				return nil, err
			}
			return &position{Key: until[0]}, nil
		},
		query: func(db *gorm.DB, after *position) *gorm.DB {
			if buyer != "" {
				db = db.Where("buyer = ?", buyer)
			}
			return keyRange(db, after).Select("*").Where("refusal <> '' AND answered_at_ms >= {now_ms} - ?", shop.RefusalLife.Milliseconds())
		},
		positionOf: func(row answerRow) position { return position{Key: row.Token} },
	}.page(db, paging)
	page.NextCursor = rows.NextCursor
	for _, row := range rows.Items {
		answer, damage := row.answer()
		if damage != nil {
			answer.Refusal = &shop.Refusal{Code: shop.Internal, Detail: "The stored refusal is damaged."}
		}
		page.Items = append(page.Items, answer)
	}
	return page, err
}

// DeleteAnswers deletes the first answers whose tokens lie between two others. It returns the last one, or "" if there was none.
func DeleteAnswers(db *gorm.DB, after, before string, limit int) (last string, err error) {
	var tokens []string
	err = db.Model(&answerRow{}).Where("token > ? AND token < ?", after, before).Order("token").Limit(limit).Pluck("token", &tokens).Error
	if err != nil || len(tokens) == 0 {
		return "", err
	}
	return tokens[len(tokens)-1], database.Delete(db, "{answers}", "token", tokens, "answered_at_ms >= 0")
}
