package lab

// A kind is what a command means. Schedules and guards go by it, so one schedule fits both a mistake and
// its fix, and survives a change in how the service words its SQL.
type kind int

const (
	other kind = iota

	read       // a SKU's row
	write      // a SKU's row
	readOrder  // its status
	closeOrder // pay or cancel it
	begin
	commit
	rollback
	waitForRows // that another transaction has locked

	takeLock
	checkOwner
	renew
	unlock
	reenter
	wake // ZooKeeper tells a waiter of a change
	work // what a holder does, where there is no stock to write

	useToken
	readOutbox
	publish
	receive

	answer // to the buyer
	crash
	expiry // time passes
)

// isMove reports whether the scheduler of a game gets to choose after this kind of command.
func (k kind) isMove() bool {
	return k == read || k == write || k == readOrder || k == closeOrder || k == takeLock || k == checkOwner || k == unlock
}

func (k kind) completesMove() bool { return k == other || k == commit || k == rollback || k == answer }
