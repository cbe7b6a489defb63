package bench

import (
	"encoding/json/v2"
	"net/url"
	"time"

	"lockstock/internal/shop"
)

// The API's requests and answers, as far as the buyers use them.

const unitPrice = 100

type (
	refusal struct {
		Code string `json:"code"`
	}
	issuedToken struct {
		Token string `json:"token"`
	}
	line struct {
		SKU      string `json:"sku,omitzero"`
		Quantity int64  `json:"quantity"`
	}
	storedOrder struct {
		No     string      `json:"order_no"`
		Status shop.Status `json:"status"`
		Items  []line      `json:"items"`
	}
	page[Item any] struct {
		Items []Item `json:"items"`
		Next  string `json:"next_cursor"`
	}
	counts struct {
		Available int64 `json:"available"`
		Reserved  int64 `json:"reserved"`
		Sold      int64 `json:"sold"`
	}
)

func withBody[Body any](method, path, jwt string, body Body) request {
	text, err := json.Marshal(&body)
	if err != nil {
		panic(err) // the bodies below hold only numbers and checked text
	}
	return request{method: method, path: path, jwt: jwt, body: text}
}

func get(path, jwt string) request { return request{method: "GET", path: path, jwt: jwt} }

func issueToken(jwt string) request {
	return request{method: "POST", path: "/v1/order-tokens", jwt: jwt}
}

// placeOrder orders the lines, or the cart if there are none.
func placeOrder(jwt, token string, lines []line) request {
	type receiver struct {
		Name   string `json:"name"`
		Mobile string `json:"mobile"`
	}
	return withBody("POST", "/v1/orders", jwt, struct {
		Token    string   `json:"token"`
		Receiver receiver `json:"receiver"`
		Items    []line   `json:"items,omitzero"`
		FromCart bool     `json:"from_cart,omitzero"`
	}{token, receiver{"Benchmark", "555-0100"}, lines, lines == nil})
}

func cancelOrder(jwt, orderNo string) request {
	return request{method: "POST", path: "/v1/orders/" + orderNo + "/cancel", jwt: jwt}
}

func payOrder(jwt, orderNo string, units int) request {
	return withBody("POST", "/v1/orders/"+orderNo+"/payment", jwt, struct {
		Reference string `json:"reference"`
		Amount    int    `json:"amount"`
	}{"bench-" + orderNo, units * unitPrice})
}

func putCartLine(jwt, sku string, quantity int64) request {
	return withBody("PUT", "/v1/cart/items/"+sku, jwt, line{Quantity: quantity})
}

func deleteCartLine(jwt, sku string) request {
	return request{method: "DELETE", path: "/v1/cart/items/" + url.PathEscape(sku), jwt: jwt}
}

// putSKU makes it a flash sale, open for years, if there is a limit for each buyer.
func putSKU(jwt, sku string, perBuyer int64) request {
	type flash struct {
		StartsAt time.Time `json:"starts_at"`
		EndsAt   time.Time `json:"ends_at"`
		PerBuyer int64     `json:"per_buyer"`
	}
	var sale flash
	if perBuyer > 0 {
		sale = flash{time.Now().AddDate(-1, 0, 0), time.Now().AddDate(1, 0, 0), perBuyer}
	}
	return withBody("PUT", "/v1/skus/"+sku, jwt, struct {
		Name  string `json:"name"`
		Price int    `json:"price"`
		Flash flash  `json:"flash,omitzero"`
	}{"Benchmark goods", unitPrice, sale})
}

func addStock(jwt, sku string, units int64) request {
	return withBody("POST", "/v1/skus/"+sku+"/adjustments", jwt, struct {
		ID    string `json:"id"`
		Delta int64  `json:"delta"`
	}{"bench", units})
}

func takeOffSale(jwt, sku string) request {
	return withBody("PATCH", "/v1/skus/"+sku, jwt, map[string]bool{"on_sale": false})
}
