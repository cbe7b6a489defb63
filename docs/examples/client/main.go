// Client orders one unit of a SKU, by the retry rule: it ends with exactly one order, or a final refusal.
//
//	BEARER=$(lockstock jwt --user alice) go run ./docs/examples/client http://127.0.0.1:8080 mug
package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"time"
)

// An answer has the fields that this client reads of a token, an order or a refusal.
type answer struct {
	Token   string `json:"token"`
	OrderNo string `json:"order_no"`
	Code    string `json:"code"`
	Detail  string `json:"detail"`
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: BEARER=JWT client URL SKU")
	}
	orderNo, err := buy(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(orderNo)
}

func buy(url, sku string) (orderNo string, err error) {
	issued, err := retry(url+"/v1/order-tokens", nil)
	if err != nil {
		return "", err
	}
	// A client that must outlive its own crash saves this body before it sends it.
	body, err := json.Marshal(map[string]any{
		"token":    issued.Token,
		"items":    []map[string]any{{"sku": sku, "quantity": 1}},
		"receiver": map[string]string{"name": "Alice", "mobile": "555-0100"},
	})
	if err != nil {
		return "", err
	}
	order, err := retry(url+"/v1/orders", body)
	return order.OrderNo, err
}

// retry sends the same request until its answer is final.
func retry(url string, body []byte) (answer, error) {
	for range 60 {
		status, a, err := post(url, body)
		switch {
		case err != nil || status >= 500 || a.Code == "token_in_use":
			time.Sleep(time.Second/2 + rand.N(time.Second)) // jitter spreads a crowd
		case status >= 400:
			return a, fmt.Errorf("%s: %s", a.Code, a.Detail)
		default:
			return a, nil
		}
	}
	return answer{}, fmt.Errorf("no final answer yet: send this again later: %s", body)
}

func post(url string, body []byte) (status int, a answer, err error) {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, a, err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("BEARER"))
	response, err := (&http.Client{Timeout: 15 * time.Second}).Do(request)
	if err != nil {
		return 0, a, err
	}
	defer response.Body.Close()
	err = json.UnmarshalRead(response.Body, &a)
	return response.StatusCode, a, err
}
