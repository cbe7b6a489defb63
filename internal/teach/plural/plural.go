// Package plural counts things in English.
package plural

import "fmt"

// Count is "1 row" or "2 rows".
func Count[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}
