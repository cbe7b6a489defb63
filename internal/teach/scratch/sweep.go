package scratch

import (
	"context"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"lockstock/internal/app"
	"lockstock/internal/config"
)

// secondLook is how long a lock in MySQL must be free. A run whose connection broke has taken it again by then.
const secondLook = 4 * relockInterval

var (
	sweeping   sync.Mutex
	folderName = regexp.MustCompile(`^` + folderPrefix + `(scratch_[a-z0-9]{14})$`)
)

// Sweep removes what dead runs left on this machine, and on the servers and in the namespace of the settings.
// It reports no error: what it cannot remove now stays for the next sweep.
func Sweep(ctx context.Context, settings config.Settings) {
	if !sweeping.TryLock() { // another lesson or race of this process is doing the same work
		return
	}
	defer sweeping.Unlock()
	sweepThisMachine(ctx, settings)
	if settings.MySQLDSN != "" {
		sweepOtherMachines(ctx, settings)
	}
}

func sweepThisMachine(ctx context.Context, settings config.Settings) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if match := folderName.FindStringSubmatch(entry.Name()); match != nil && entry.IsDir() && ctx.Err() == nil {
			if f := folderOf(match[1]); f.takeOver() {
				_ = f.removeShop(ctx, settings)
			}
		}
	}
}

// sweepOtherMachines finds shops by their tables. It also covers a temporary folder that a restart has emptied.
func sweepOtherMachines(ctx context.Context, settings config.Settings) {
	session, err := openMySQLSession(ctx, app.Options{Settings: settings})
	if err != nil {
		return
	}
	defer session.close()
	var tables, ids []string
	session.db.Raw("{table_names}").Scan(&tables)
	tableName := regexp.MustCompile(`^(` + idPrefix(settings) + `[a-z0-9]{8})_`)
	for _, table := range tables {
		if match := tableName.FindStringSubmatch(table); match != nil && !slices.Contains(ids, match[1]) {
			ids = append(ids, match[1])
		}
	}
	// A run on this machine is safe even while it cannot reach MySQL.
	mayBeAlive := func(id string) bool { return folderOf(id).inUse() || !session.isFree(id) }
	if ids = slices.DeleteFunc(ids, mayBeAlive); len(ids) == 0 {
		return
	}
	select {
	case <-time.After(secondLook):
	case <-ctx.Done():
		return
	}
	for _, id := range slices.DeleteFunc(ids, mayBeAlive) {
		_ = RemoveData(ctx, optionsOf(settings, id))
	}
}
