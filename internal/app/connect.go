package app

import (
	"context"
	"crypto/tls"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/rabbit"
	"lockstock/internal/token"
)

const connectTimeout = 3 * time.Second

// openDatabase and openRedis connect on the first call, and do nothing on later ones.
func (a *App) openDatabase(ctx context.Context) error {
	if a.Database != nil {
		return nil
	}
	options, err := a.options.DatabaseOptions()
	if err != nil {
		return err
	}
	if err := database.Migrate(ctx, options); err != nil {
		return err
	}
	if a.Database, err = database.Open(ctx, options); err != nil {
		return err
	}
	a.closers = append(a.closers, a.Database.Close)
	return nil
}

func (a *App) openRedis(ctx context.Context) error {
	if a.Redis != nil {
		return nil
	}
	client, address, err := a.options.NewRedis()
	if err != nil {
		return fmt.Errorf("LOCKSTOCK_REDIS_URL: %w", err)
	}
	a.Redis, a.closers = client, append(a.closers, client.Close)
	a.tokens = token.New(client, a.options.Namespace)
	a.dependencies = append(a.dependencies, dependency{name: "redis", check: a.tokens.Ping})

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	switch err := a.tokens.Ping(ctx); {
	case redis.IsAuthError(err):
		return fmt.Errorf("the Redis at %s refused the password: check it in LOCKSTOCK_REDIS_URL", address)
	case err != nil:
		return fmt.Errorf("cannot use Redis at %s: start it, or change LOCKSTOCK_REDIS_URL (%w)", address, err)
	}
	if a.options.RedisHook != nil {
		client.AddHook(a.options.RedisHook)
	}
	return nil
}

// NewRedis makes a client that honours deadlines, and does not repeat a script whose answer was lost.
func (o Options) NewRedis() (client redis.UniversalClient, address string, err error) {
	rootCAs, err := o.RootCAs()
	if err != nil {
		return nil, "", err
	}
	trust := func(config *tls.Config) {
		if config != nil {
			config.RootCAs = rootCAs
		}
	}
	if o.RedisCluster {
		options, err := redis.ParseClusterURL(o.RedisURL)
		if err != nil {
			return nil, "", err
		}
		options.ContextTimeoutEnabled, options.MaxRetries = true, -1
		trust(options.TLSConfig)
		return redis.NewClusterClient(options), options.Addrs[0], nil
	}
	options, err := redis.ParseURL(o.RedisURL)
	if err != nil {
		return nil, "", err
	}
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	trust(options.TLSConfig)
	return redis.NewClient(options), options.Addr, nil
}

// prepareBroker leaves connecting to Run: orders are taken with RabbitMQ down, even at start.
func (a *App) prepareBroker() {
	if a.options.AMQPURL == "" {
		return
	}
	a.broker = rabbit.New(a.options.AMQPURL, a.options.rootCAs, a.options.Namespace, a.log)
	a.relay = outbox.NewRelay(a.Database.DB, a.broker)
	a.dependencies = append(a.dependencies, dependency{name: "rabbitmq", optional: true, check: func(context.Context) error { return a.broker.Err() }})
}
