package scratch

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
)

// relockInterval is how soon a run takes its lock again after the connection broke.
const relockInterval = 500 * time.Millisecond

// A mysqlSession is one connection. MySQL releases its named locks when it ends.
type mysqlSession struct {
	pools *database.Pools
	db    *gorm.DB
}

func openMySQLSession(ctx context.Context, options app.Options) (*mysqlSession, error) {
	source, err := options.DatabaseOptions()
	if err != nil {
		return nil, err
	}
	pools, err := database.Open(ctx, source)
	if err != nil {
		return nil, err
	}
	s := &mysqlSession{pools, pools.DB.WithContext(ctx).Begin()} // a transaction keeps to one connection
	// The service's sessions end after five silent seconds. A run that is paused, by Ctrl-Z or a debugger, is still alive.
	if err := s.db.Exec("SET SESSION wait_timeout = 86400").Error; err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// tryLock succeeds also when the session holds the lock already.
func (s *mysqlSession) tryLock(id string) (bool, error) {
	var granted sql.NullBool
	err := s.db.Raw("SELECT IF(IS_USED_LOCK(@id) = CONNECTION_ID(), 1, GET_LOCK(@id, 0))", sql.Named("id", "lockstock:"+id)).Scan(&granted).Error
	return granted.Bool, err
}

// isFree only looks, so it never keeps an owner from its lock.
func (s *mysqlSession) isFree(id string) bool {
	var free sql.NullBool
	s.db.Raw("SELECT IS_FREE_LOCK(?)", "lockstock:"+id).Scan(&free) // on an error the lock counts as held
	return free.Bool
}

func (s *mysqlSession) close() {
	s.db.Rollback()
	_ = s.pools.Close() // nothing was written
}

// holdLockInMySQL tells other machines that the shop's run is alive, until unlock is called or the process ends.
func holdLockInMySQL(options app.Options, id string) (unlock func(), err error) {
	ctx, unlock := context.WithCancel(context.Background())
	var session *mysqlSession
	lock := func() (err error) {
		if session == nil {
			if session, err = openMySQLSession(ctx, options); err != nil {
				return err
			}
		}
		granted, err := session.tryLock(id)
		if !granted {
			session.close()
			session, err = nil, errors.Join(errors.New("cannot take a named lock in MySQL"), err)
		}
		return err
	}
	if err := lock(); err != nil {
		unlock()
		return nil, err
	}
	go func() {
		for {
			select {
			case <-time.After(relockInterval):
				_ = lock() // the next turn tries again
			case <-ctx.Done():
				if session != nil {
					session.close()
				}
				return
			}
		}
	}()
	return unlock, nil
}
