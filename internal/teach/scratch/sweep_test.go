package scratch_test

import (
	"errors"
	"testing"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/internal/teach/scratch"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestASweepSparesARunOnAnotherMachineWhoseConnectionBroke(t *testing.T) {
	direct := apptest.Servers(t)
	direct.MySQLDSN = apptest.NewDatabase(t)
	behindLink := direct
	link, dsn := apptest.ProxyDSN(t, direct.MySQLDSN)
	behindLink.MySQLDSN = dsn

	t.Setenv("TMPDIR", t.TempDir())
	shop := apptest.NewShop(t, behindLink)
	instance, err := app.New(t.Context(), shop.Options)
	testenv.Must(t, errors.Join(err, instance.Close()))

	t.Setenv("TMPDIR", t.TempDir())
	link.Down()
	link.Up()
	scratch.Sweep(t.Context(), direct)

	db, err := database.Open(t.Context(), database.Options{MySQLDSN: direct.MySQLDSN})
	testenv.Must(t, err)
	var tables []string
	testenv.Must(t, errors.Join(db.DB.Raw("SHOW TABLES").Scan(&tables).Error, db.Close()))
	if len(tables) == 0 {
		t.Error("its tables were dropped")
	}
}
