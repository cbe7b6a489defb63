package locktest

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/go-sql-driver/mysql"
	"github.com/go-zookeeper/zk"
	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock"
	"lockstock/internal/platform/lock/redislock"
	"lockstock/internal/platform/lock/rowlock"
	"lockstock/internal/platform/lock/zklock"
	"lockstock/test/support/testenv"
)

// Redis is redislock on the test Redis, in a namespace of its own.
func Redis(tb testing.TB) Target {
	return redisTarget(tb, func(dial dialer) redis.UniversalClient { return redisClient(tb, testenv.Redis(tb), dial) })
}

// RedisCluster is redislock on the test Cluster.
func RedisCluster(tb testing.TB) Target {
	addresses := testenv.RedisCluster(tb)
	return redisTarget(tb, func(dial dialer) redis.UniversalClient {
		return redis.NewClusterClient(&redis.ClusterOptions{Addrs: addresses, Dialer: dial, MaxRetries: -1, ContextTimeoutEnabled: true})
	})
}

// Miniredis is redislock on the demo's embedded Redis.
func Miniredis(tb testing.TB) Target {
	server := miniredis.RunT(tb)
	server.ClockTTL(true)
	return redisTarget(tb, func(dial dialer) redis.UniversalClient { return redisClient(tb, "redis://"+server.Addr(), dial) })
}

// RedisClient connects to url with the options that redislock asks for.
func RedisClient(tb testing.TB, url string) *redis.Client {
	client := redisClient(tb, url, nil)
	tb.Cleanup(func() { client.Close() })
	return client
}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

func redisClient(tb testing.TB, url string, dial dialer) *redis.Client {
	options, err := redis.ParseURL(url)
	testenv.Must(tb, err)
	options.Dialer, options.MaxRetries, options.ContextTimeoutEnabled = dial, -1, true
	return redis.NewClient(options)
}

func redisTarget(tb testing.TB, newClient func(dialer) redis.UniversalClient) Target {
	ctx, namespace, admin := tb.Context(), testenv.Name(), newClient(nil)
	tb.Cleanup(func() { admin.Close() })
	key := func(name string) string { return redislock.Key(namespace, name) }
	return Target{
		Connect: func(tb testing.TB, _ time.Duration, route func(string) string) lock.Backend {
			client := newClient(func(ctx context.Context, network, address string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, route(address))
			})
			tb.Cleanup(func() { client.Close() })
			return redislock.New(client, namespace)
		},
		Contenders: func(name string) (int, error) {
			return admin.Eval(ctx, "return redis.call('EXISTS', KEYS[1]) + redis.call('LLEN', KEYS[2])",
				[]string{key(name), key(name) + ":line"}).Int()
		},
		Erase: func(name string) error { return admin.Del(ctx, key(name)).Err() },
	}
}

// MySQL is rowlock on the test database, in a table of its own.
func MySQL(tb testing.TB) Target {
	admin, options := testenv.MySQLDatabase(tb)
	return rowTarget(admin, func(tb testing.TB, route func(string) string) *database.Pools {
		config, err := mysql.ParseDSN(options.MySQLDSN)
		testenv.Must(tb, err)
		config.Addr = route(config.Addr)
		return openStore(tb, database.Options{MySQLDSN: config.FormatDSN(), TablePrefix: options.TablePrefix})
	})
}

// SQLite is rowlock on the demo's embedded database. Its processes share two
// connections, as a demo and a lock command would have: SQLite has no queue for
// writers, and dozens of them starve each other whatever they write.
func SQLite(tb testing.TB) Target {
	first, options := testenv.SQLiteDatabase(tb)
	stores := []*database.Pools{first, openStore(tb, options)}
	var connected atomic.Int32
	target := rowTarget(first, func(testing.TB, func(string) string) *database.Pools { return stores[connected.Add(1)%2] })
	target.Embedded = true
	return target
}

func openStore(tb testing.TB, options database.Options) *database.Pools {
	db, err := database.Open(tb.Context(), options)
	testenv.Must(tb, err)
	tb.Cleanup(func() { db.Close() })
	return db
}

func rowTarget(admin *database.Pools, open func(testing.TB, func(string) string) *database.Pools) Target {
	return Target{
		Connect: func(tb testing.TB, _ time.Duration, route func(string) string) lock.Backend {
			return rowlock.New(open(tb, route))
		},
		Contenders: func(name string) (count int, err error) {
			err = admin.DB.Raw(`
				SELECT (owner <> '' AND expires_at_ms > {now_ms}) + (next_until_ms > {now_ms}) FROM {locks} WHERE name = ?`,
				name).Scan(&count).Error
			return count, err
		},
		Erase: func(name string) error { return admin.DB.Exec("DELETE FROM {locks} WHERE name = ?", name).Error },
	}
}

// ZooKeeper is zklock on the test ZooKeeper, in a namespace of its own.
func ZooKeeper(tb testing.TB) Target {
	servers, namespace := testenv.ZooKeeper(tb), testenv.Name()
	admin, _, err := zk.Connect(servers, LongTTL, zk.WithLogInfo(false))
	testenv.Must(tb, err)
	tb.Cleanup(admin.Close)
	nodes := func(name string) (dir string, children []string, err error) {
		dir = zklock.Path(namespace, name)
		if children, _, err = admin.Children(dir); errors.Is(err, zk.ErrNoNode) {
			err = nil
		}
		return dir, children, err
	}
	return Target{
		Connect: func(tb testing.TB, ttl time.Duration, route func(string) string) lock.Backend {
			backend, err := zklock.New([]string{route(servers[0])}, namespace, ttl)
			testenv.Must(tb, err)
			return backend
		},
		Contenders: func(name string) (int, error) {
			_, children, err := nodes(name)
			return len(children), err
		},
		Erase: func(name string) error {
			dir, children, err := nodes(name)
			for _, child := range children {
				err = errors.Join(err, admin.Delete(dir+"/"+child, -1))
			}
			return err
		},
		Shared: true,
	}
}
