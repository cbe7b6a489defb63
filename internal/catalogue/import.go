package catalogue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"lockstock/internal/service"
	"lockstock/internal/sheet"
	"lockstock/internal/shop"
)

// chunkRows are written at a time: one transaction, under the default settings.
const chunkRows = 256

// An Import is one file on its way in: [Import.Check], and then, if it has no faults, [Import.Apply].
type Import struct {
	// Observe is told of each row that is written, or in Check of each that would be. It can be nil.
	Observe func(row int, result *shop.ImportRow)
	// Progress is told how many of the rows to write are done. It can be nil.
	Progress func(done, all int)

	Faults []sheet.Fault
	Tally  // after Check, of what Apply would do

	service  *service.Service
	sheet    *sheet.Sheet
	fileName string
	rows     []sheet.Row       // one for each SKU
	unpadded map[string]string // stored SKUs that the file lacks, by their IDs without leading zeros
	writes   []sheet.Row
	settled  Tally // of the rows that need no write
}

// NewImport prepares to import a sheet. The file's name becomes the reason of its counts.
func NewImport(into *service.Service, from *sheet.Sheet, fileName string) *Import {
	return &Import{service: into, sheet: from, fileName: fileName, Faults: from.Faults, Skipped: from.NoProducts, unpadded: map[string]string{}}
}

func (i *Import) fault(row int, column, advice string) {
	i.Faults = append(i.Faults, i.sheet.FaultIn(row, column, advice))
}

func (i *Import) skip(row int, column, why string) {
	i.Skipped, i.Notes = i.Skipped+1, append(i.Notes, i.sheet.FaultIn(row, column, why))
}

// refuse turns the shop's refusal, which starts with the field, into a fault.
func (i *Import) refuse(row int, err error) {
	if refusal, ok := errors.AsType[*shop.Refusal](err); ok {
		i.fault(row, refusal.Field, strings.TrimSuffix(strings.TrimPrefix(refusal.Detail, refusal.Field+" "), "."))
	} else {
		i.fault(row, "", err.Error())
	}
}

func (i *Import) commands(rows []sheet.Row) []*shop.ImportRow {
	reason := fmt.Sprintf("import of %.100s", strings.ToValidUTF8(i.fileName, "?"))
	commands := make([]*shop.ImportRow, len(rows))
	for at, row := range rows {
		commands[at] = &shop.ImportRow{SKU: row.SKU, Cells: row.Cells, DefaultName: row.DefaultName, IsDraft: row.IsDraft, CountID: i.sheet.CountID, Reason: reason}
	}
	return commands
}

// Check decides every row against the shop as it is now, and writes nothing. Its error means that it could not.
func (i *Import) Check(ctx context.Context) error {
	if err := i.identify(ctx); err != nil {
		return err
	}
	var planned Tally
	i.writes = i.rows[:0]
	for rows := range slices.Chunk(i.rows, chunkRows) {
		results := i.commands(rows)
		for at, err := range i.service.PreviewImport(ctx, importer, results) {
			row, result := rows[at], results[at]
			_, refused := errors.AsType[*shop.Refusal](err)
			switch isNew := result.Before == nil; {
			case err != nil && !refused && (isNew || !errors.Is(err, result.Before.Damage)):
				return err
			case isNew && !i.checkNewID(row):
			case isNew && row.Price == nil && i.sheet.IsExport && row.Counted == nil:
				i.skip(row.Number, "price", fmt.Sprintf("is empty, so %q is taken for no product", row.SKU))
			case isNew && (row.Price == nil || row.DefaultName == ""):
				i.lacksTerms(row)
			case err != nil:
				i.refuse(row.Number, err)
			case result.Changes() || result.Count == shop.CountTaken: // a count that finds no difference must spend its ID too
				i.writes = append(i.writes, row)
				i.observe(row, result, &planned)
			default:
				i.add(i.sheet, row, result)
			}
		}
	}
	slices.SortStableFunc(i.Faults, byRow)
	i.settled = i.Tally
	i.Tally = i.settled.plus(planned)
	return nil
}

func byRow(a, b sheet.Fault) int { return a.Row - b.Row }

func (i *Import) lacksTerms(row sheet.Row) {
	advice := fmt.Sprintf("is needed, because SKU %q is new: fill it in, or check the SKU's spelling and case", row.SKU)
	if row.DefaultName == "" {
		i.fault(row.Number, "name", advice)
	}
	if row.Price == nil {
		i.fault(row.Number, "price", advice)
	}
}

func (i *Import) observe(row sheet.Row, result *shop.ImportRow, tally *Tally) {
	if tally.add(i.sheet, row, result); i.Observe != nil {
		i.Observe(row.Number, result)
	}
}

// Apply writes the rows that Check found need it. Each is decided again, under its SKU's guard.
// It rests for as long as it works, which leaves the database to a sale.
func (i *Import) Apply(ctx context.Context) error {
	var applied Tally
	defer func() { i.Tally = i.settled.plus(applied) }()
	done, rest := 0, time.Duration(0)
	for rows := range slices.Chunk(i.writes, chunkRows) {
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
		began := time.Now()
		left, err := i.write(ctx, rows, &applied)
		if done += len(rows) - len(left); err != nil {
			return fmt.Errorf("stopped at row %d, with %d of %d SKUs written (%w). Run the same command again to finish", left[0].Number, done, len(i.writes), err)
		}
		if rest = min(time.Since(began), time.Second); i.Progress != nil {
			i.Progress(done, len(i.writes))
		}
	}
	return nil
}

// write tries again for a while when the shop is busy. It returns the rows that are not known to be written.
func (i *Import) write(ctx context.Context, rows []sheet.Row, tally *Tally) (left []sheet.Row, err error) {
	_, err = backoff.Retry(ctx, func() (_ struct{}, failure error) {
		if ctx.Err() != nil {
			return struct{}{}, context.Cause(ctx)
		}
		results, failed := i.commands(rows), []sheet.Row(nil)
		for at, err := range i.service.Import(ctx, importer, results) {
			if err == nil {
				i.observe(rows[at], results[at], tally)
			} else {
				failed, failure = append(failed, rows[at]), cmp.Or(failure, err)
			}
		}
		if rows = failed; failure != nil && service.RefusalOf(failure).Code != shop.Busy {
			failure = backoff.Permanent(failure)
		}
		return struct{}{}, failure
	}, backoff.WithMaxElapsedTime(10*time.Second))
	return rows, backoff.LastError(err)
}
