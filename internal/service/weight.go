package service

import (
	"context"

	"lockstock/internal/platform/fair"
)

// weighLines tells the API's fair sharing how many lines a request works on. The first line is usually the hot
// SKU's, whose guard and UPDATE the whole batch shares. Each further one pays for its own.
func weighLines(ctx context.Context, lines int) { fair.Weigh(ctx, 1+4*(lines-1)) }
