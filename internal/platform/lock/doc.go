// Package lock gives processes named locks over Redis, a SQL table or
// ZooKeeper. A [Locker] does what is the same everywhere: it takes several
// names in sorted order, all or none, lets a holder re-enter, renews the lease,
// and ends the holder's context when the lock is lost. A [Backend] only
// acquires, waits, renews, releases and signals loss.
//
// # Guarantee
//
// While its lease is renewed, a name has one exclusive holder or any number of
// shared ones. Only the holder can renew or release it, and a process that
// relocks at once does not starve one that waits.
//
// # On failure
//
// A dead holder's lock is free after one lease. A holder that is cut off from
// the backend sees [Held.Context] end with [ErrLost] before its lease can run
// out. A paused process, a flushed Redis or a failover can outrun that warning,
// so for a moment two may believe that they hold one name. No lease can prevent
// this: what is written under the lock needs a fence of its own, such as the
// version check of package stock.
package lock
