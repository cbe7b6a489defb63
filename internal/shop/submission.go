package shop

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
)

// Submission is a buyer's request for an order.
type Submission struct {
	Token         string   `json:"token"`
	Items         Lines    `json:"items,omitzero"`
	FromCart      bool     `json:"from_cart,omitzero"`
	CartVersion   *string  `json:"cart_version,omitzero"`
	Receiver      Receiver `json:"receiver"`
	Metadata      Metadata `json:"metadata,omitzero"`
	ExpectedTotal *int64   `json:"expected_total,omitzero"`

	fingerprint int64 // set by Checked: see hash
}

// Line asks for units of a SKU.
type Line struct {
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
}

// Lines are the lines of a request.
type Lines []Line

// UnmarshalJSONFrom stops at the first line past the limit, so that a megabyte of tiny lines costs no memory.
func (lines *Lines) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*[]Line)(lines))
	}
	_, err := decoder.ReadToken()
	for *lines = (Lines{}); err == nil && decoder.PeekKind() != ']'; {
		if len(*lines) == MaxLines {
			return InvalidField("items", fmt.Sprintf("hold at most %d lines", MaxLines))
		}
		*lines = append(*lines, Line{})
		err = json.UnmarshalDecode(decoder, &(*lines)[len(*lines)-1])
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// Checked returns the submission with the lines of each SKU added up, or what is wrong with it.
func (sub Submission) Checked() (Submission, error) {
	switch {
	case sub.FromCart && sub.Items != nil:
		return sub, InvalidField("items", "be left out when from_cart is true")
	case !sub.FromCart && (len(sub.Items) == 0 || len(sub.Items) > MaxLines):
		return sub, InvalidField("items", fmt.Sprintf("hold 1 to %d lines, unless from_cart is true", MaxLines))
	case sub.CartVersion != nil && (!sub.FromCart || len(*sub.CartVersion) != cartVersionChars):
		return sub, InvalidField("cart_version", "be the cart's version, and be given only when from_cart is true")
	}
	err := cmp.Or(CheckID("token", sub.Token), sub.Receiver.check())
	if err == nil && sub.ExpectedTotal != nil {
		err = checkMoney("expected_total", sub.ExpectedTotal)
	}
	if err == nil {
		sub.Items, err = addUp(sub.Items)
	}
	sub.fingerprint = sub.hash()
	return sub, err
}

func addUp(lines []Line) ([]Line, error) {
	sums := make([]Line, 0, len(lines))
	for i, line := range lines {
		if err := line.check(""); err != nil {
			return nil, line.check(fmt.Sprintf("items[%d].", i))
		}
		at := slices.IndexFunc(sums, func(sum Line) bool { return sum.SKU == line.SKU })
		if at < 0 {
			sums = append(sums, line)
		} else if sums[at].Quantity += line.Quantity; sums[at].Quantity > MaxQuantity {
			return nil, InvalidField(fmt.Sprintf("items[%d].quantity", i), fmt.Sprintf("come to at most %d with the other lines of its SKU", MaxQuantity))
		}
	}
	return sums, nil
}

func (l Line) check(path string) error {
	return cmp.Or(CheckID(path+"sku", l.SKU), checkRange(path+"quantity", l.Quantity, 1, MaxQuantity))
}

// hash is the same for two checked submissions that ask for the same thing, in whatever order.
// It is stored with the order, so it must never change for a request that was possible before: add a new field only when it is set.
func (sub Submission) hash() int64 {
	f := make(fingerprint, 0, 256).with(sub.Receiver.Name, 0).with(sub.Receiver.Mobile, 0).with(sub.Receiver.Address, 0)
	if sub.ExpectedTotal != nil {
		f = f.with("", *sub.ExpectedTotal)
	}
	f = f.withLines(sub.Items)
	if sub.CartVersion != nil {
		f = f.with(*sub.CartVersion, -1) // no line has such a quantity
	}
	if sub.Metadata != "" {
		f = f.with(string(sub.Metadata), -2)
	}
	return f.sum()
}
