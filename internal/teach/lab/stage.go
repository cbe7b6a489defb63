package lab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"
	amqp "github.com/rabbitmq/amqp091-go"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/teach/scratch"
)

const (
	// usualLease is far longer than a run, so a lease ends only when the schedule says so.
	usualLease = 30 * time.Second
	price      = 1200
)

// A stage is one performance: a freshly stocked shop, the actors, and what they have done so far.
type stage struct {
	theatre
	side side
	run  Run

	// house is an instance that is never paused. It sets the scene, and looks at the servers between steps.
	house      *app.App
	zookeeper  *zk.Conn
	rabbitMQ   *amqp.Channel
	stockTable string
	tokens     map[string]string // by buyer
	mutexes    [2]mutex          // by lane
	aliases    sync.Map          // a readable name for each random ID

	actors   []*actor
	live     atomic.Bool // commands now wait for their turn
	renewals chan Step
	began    time.Time // moved on by each wait that was on purpose
	closers  []func() error
}

func (s *stage) open() {
	s.stockTable, s.tokens, s.renewals = "{skus}", map[string]string{}, make(chan Step, 16)
	s.house = s.newInstance(s.scratch.Options)
	s.wipe()
	if len(s.scratch.Options.ZooKeeper) > 0 {
		s.watchZooKeeper()
	}
	if s.scratch.Options.AMQPURL != "" {
		s.dialRabbitMQ()
	}
	for _, sku := range s.skus() {
		s.putOnSale(sku, shop.Offer{})
		if count := s.lesson.stock[sku]; count > 0 {
			_, _, err := s.house.Shop.Adjust("lab", sku, shop.Change{ID: "opening", Delta: count})
			must(err)
		}
	}
	for _, r := range s.lesson.cast {
		s.engage(r)
	}
	if s.lesson.prepare != nil {
		s.lesson.prepare(s)
	}
	s.run.Start, s.run.Steps, s.began = s.observe(), []Step{}, time.Now()
	s.live.Store(true)
}

// newInstance is not cut short by an interrupt: a table that was still being created would escape removal.
func (s *stage) newInstance(options app.Options) *app.App {
	must(s.ctx.Err())
	options.AMQPURL = ""
	instance := got(app.New(context.WithoutCancel(s.ctx), options))
	s.closers = append(s.closers, instance.Close)
	return instance
}

// wipe clears what an earlier performance left, which is far quicker than making new tables.
func (s *stage) wipe() {
	options := s.scratch.Options
	var tables []string
	must(s.db().Raw("{table_names}").Scan(&tables).Error)
	must(database.Transaction(s.db(), func(tx *gorm.DB) (err error) {
		for _, table := range tables {
			if name, ours := strings.CutPrefix(table, options.TablePrefix); ours && name != "migrations" {
				err = errors.Join(err, tx.Exec("DELETE FROM ?", clause.Table{Name: table}).Error)
			}
		}
		return err
	}))
	must(scratch.DeleteKeys(s.ctx, s.house.Redis, options.Namespace))
}

func (s *stage) putOnSale(sku string, offer shop.Offer) {
	offer.Name, offer.Price = sku, new(int64(price))
	_, _, err := s.house.Shop.PutSKU(sku, offer)
	must(err)
}

func (s *stage) engage(r role) {
	a := &actor{role: r, stage: s, options: s.scratch.Options, calls: make(chan *call), done: make(chan struct{})}
	a.ctx, a.kill = context.WithCancel(context.WithoutCancel(s.ctx))
	s.actors, s.run.Actors = append(s.actors, a), append(s.run.Actors, r.Actor)

	a.options.Strategy = cmp.Or(s.lesson.strategy, a.options.Strategy)
	a.options.WrapPool = func(pool database.Pool) database.Pool { return tappedPool{sqlTap{a, pool}, pool} }
	a.options.RedisHook = redisTap{a}
	if s.zookeeper != nil {
		a.options.ZooKeeper = []string{tapZooKeeper(a)}
	}
	a.App = s.newInstance(a.options)
	if r.buyer != "" {
		s.issueToken(r.buyer)
	}
}

// issueToken gives a buyer one token, however many actors speak for the buyer.
func (s *stage) issueToken(buyer string) string {
	if s.tokens[buyer] == "" {
		s.tokens[buyer] = got(s.house.Shop.IssueToken(buyer)).ID
		s.aliases.Store(s.tokens[buyer], buyer+"-1")
	}
	return s.tokens[buyer]
}

func (s *stage) close() error {
	// All at once, since one may be waiting in the database for another.
	for _, a := range s.actors {
		a.kill()
	}
	for _, a := range s.actors {
		a.stop()
	}
	var errs []error
	for _, closeOne := range slices.Backward(s.closers) {
		errs = append(errs, closeOne())
	}
	return errors.Join(errs...)
}

func (s *stage) db() *gorm.DB { return s.house.Database.DB.WithContext(context.WithoutCancel(s.ctx)) }

func (s *stage) onSQLite() bool { return s.scratch.Options.SQLitePath != "" }

// key is a Redis key of the scratch shop.
func (s *stage) key(name string) string { return s.scratch.Options.Namespace + ":" + name }

func (s *stage) actor(name string) *actor {
	return s.actors[slices.IndexFunc(s.actors, func(a *actor) bool { return a.Name == name })]
}
