package database_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/test/support/testenv"
)

func onBothDatabases(t *testing.T, test func(*testing.T, *database.Pools, database.Options)) {
	t.Helper()
	for name, open := range map[string]func(testing.TB) (*database.Pools, database.Options){"mysql": testenv.MySQLDatabase, "sqlite": testenv.SQLiteDatabase} {
		t.Run(name, func(t *testing.T) {
			s, options := open(t)
			test(t, s, options)
		})
	}
}

func TestIDsCompareExactlyAndStayText(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *database.Pools, _ database.Options) {
		for _, buyer := range []string{"abc", "ABC", "abc ", "{orders}", "it's ?", `back\`, "买家😀"} {
			testenv.Must(t, s.DB.Exec("INSERT INTO {carts} VALUES (?)", buyer).Error)
			var found []string
			testenv.Must(t, s.DB.Raw("SELECT buyer FROM {carts} WHERE buyer = ?", buyer).Scan(&found).Error)
			if len(found) != 1 || found[0] != buyer {
				t.Errorf("looking for %q found %q", buyer, found)
			}
		}
		if err := s.DB.Exec("INSERT INTO {carts} VALUES ('abc')").Error; !database.IsDuplicate(err) {
			t.Errorf("got %v, want a duplicate", err)
		}
	})
}

func TestScanKeepsEachRowsOwnValues(t *testing.T) {
	type row struct {
		Text   string
		Number *int64
	}
	onBothDatabases(t, func(t *testing.T, s *database.Pools, _ database.Options) {
		rows, err := database.Scan[row](s.DB.Raw("SELECT 'a' AS text, 1 AS number, 0 AS unknown UNION ALL SELECT NULL, NULL, 0 UNION ALL SELECT 'c', 3, 0"))
		if diff := cmp.Diff([]row{{"a", new(int64(1))}, {}, {"c", new(int64(3))}}, rows); err != nil || diff != "" {
			t.Error(err, diff)
		}
	})
}

func TestTheCheckRefusesNegativeStock(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *database.Pools, _ database.Options) {
		testenv.Must(t, s.DB.Exec("INSERT INTO {skus} (sku, name, price, on_sale, flash, available, reserved, sold, version, terms_version) VALUES ('a', 'A', 1, TRUE, NULL, 0, 0, 0, 0, 0)").Error)
		if err := s.DB.Exec("UPDATE {skus} SET available = -1").Error; !database.IsRejected(err) {
			t.Errorf("got %v, want the CHECK to refuse", err)
		}
	})
}

func TestAWaitForALockEnds(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *database.Pools, options database.Options) {
		other, err := database.Open(t.Context(), options)
		testenv.Must(t, err)
		holder := other.DB.Begin()
		testenv.Must(t, holder.Exec("INSERT INTO {carts} VALUES ('a')").Error)
		if err := s.DB.Exec("INSERT INTO {carts} VALUES ('a')").Error; !database.IsBlocked(err) {
			t.Errorf("got %v, want blocked", err)
		}
		testenv.Must(t, errors.Join(holder.Rollback().Error, other.Close()))
	})
}

func TestOnlyAFailedCommitIsUnknown(t *testing.T) {
	s, _ := testenv.MySQLDatabase(t)
	refused := errors.New("refused")
	if err := database.Transaction(s.DB, func(*gorm.DB) error { return refused }); errors.Is(err, database.ErrCommitUnknown) || !errors.Is(err, refused) {
		t.Errorf("a rollback gave %v", err)
	}
	ctx, loseLock := context.WithCancel(t.Context())
	if err := database.Transaction(s.Batches.WithContext(ctx), func(*gorm.DB) error { loseLock(); return nil }); errors.Is(err, database.ErrCommitUnknown) || err == nil {
		t.Errorf("a commit that was never sent gave %v", err)
	}
	err := database.Transaction(s.DB, func(tx *gorm.DB) error {
		var connection int64
		testenv.Must(t, tx.Raw("SELECT CONNECTION_ID()").Scan(&connection).Error)
		return s.DB.Exec("KILL ?", connection).Error
	})
	if !errors.Is(err, database.ErrCommitUnknown) {
		t.Errorf("a commit on a dead connection gave %v", err)
	}
}

func TestInstancesMigrateTogether(t *testing.T) {
	options := database.Options{MySQLDSN: testenv.MySQL(t), TablePrefix: testenv.Name() + "_"}
	t.Cleanup(func() { testenv.Must(t, database.DropTables(context.Background(), options)) })
	var instances errgroup.Group
	for range 4 {
		instances.Go(func() error { return database.Migrate(t.Context(), options) })
	}
	testenv.Must(t, instances.Wait())
}

func TestANewerSchemaIsRefused(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *database.Pools, options database.Options) {
		testenv.Must(t, s.DB.Exec("INSERT INTO {migrations} (version_id, is_applied) VALUES (9999, TRUE)").Error)
		if err := database.Migrate(t.Context(), options); err == nil || !strings.Contains(err.Error(), "version 9999") {
			t.Errorf("got %v, want an error that names version 9999", err)
		}
	})
}

func TestAnSQLiteFileCanHaveAnyName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% off #1 店.db")
	testenv.Must(t, database.Migrate(t.Context(), database.Options{SQLitePath: path}))
	if found, _ := filepath.Glob(path); len(found) != 1 {
		t.Errorf("%s was not made", path)
	}
}

func TestADeleteDoesNotWaitForOtherRows(t *testing.T) {
	s, _ := testenv.MySQLDatabase(t)
	for _, count := range []int{5, 1001} {
		rows := make([]map[string]any, count)
		for i := range rows {
			rows[i] = map[string]any{"name": fmt.Sprint(i), "owner": "gone"}
		}
		testenv.Must(t, s.DB.Table("{locks}").Create(rows).Error)
		holder := s.DB.Begin()
		testenv.Must(t, holder.Exec("INSERT INTO {locks} (name) VALUES ('held')").Error)
		testenv.Must(t, errors.Join(database.DeleteAll[string](s.DB, "{locks}", "name", "owner = ?", "gone"), holder.Rollback().Error))
		var left int64
		testenv.Must(t, s.DB.Table("{locks}").Count(&left).Error)
		if left != 0 {
			t.Errorf("%d of %d rows are left", left, count)
		}
	}
}

func TestAMistypedNameInBracesIsAnErrorAndNoTable(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *database.Pools, _ database.Options) {
		var n int
		for name, err := range map[string]error{
			"for_updat": s.DB.Raw("SELECT price FROM {skus} {for_updat}").Scan(&n).Error, // it would be an alias, and lock nothing
			"ordres":    s.DB.Exec("CREATE TABLE {ordres} (n INT)").Error,
			"sku":       s.DB.Raw("SELECT COUNT(*) FROM {sku}").Row().Scan(&n),
			"now_ms":    s.DB.Raw("SELECT {now_ms").Scan(&n).Error,
		} {
			if err == nil || !strings.Contains(err.Error(), "{"+name+"}") {
				t.Errorf("%s gives %v", name, err)
			}
		}
	})
}
