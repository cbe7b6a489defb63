package app

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"lockstock/internal/config"
	"lockstock/internal/store"
)

// Scratch is room for a throwaway shop: prefixed tables, keys and queues on the servers that are configured,
// and embedded engines in place of those that are not. It touches none of the real shop's data.
type Scratch struct {
	// Options make an instance of the shop. Its JWTSecret is its own.
	Options Options
	// Embedded is the Redis in this process, or nil where a real one is used.
	Embedded *miniredis.Miniredis

	dir string
}

// NewScratch stores nothing on a server yet: the first instance does.
func NewScratch(settings config.Settings) (*Scratch, error) {
	id := "scratch_" + strings.ToLower(rand.Text()[:8])
	s := &Scratch{Options: Options{Settings: settings, TablePrefix: id + "_"}}
	s.Options.Namespace = settings.Namespace + "-" + id
	s.Options.JWTSecret, s.Options.JWTSecretFile, s.Options.JWTSecretAlt = rand.Text()+rand.Text(), "", ""
	var err error
	if settings.MySQLDSN == "" {
		if s.dir, err = os.MkdirTemp("", "lockstock-scratch-"); err != nil {
			return nil, err
		}
		s.Options.SQLitePath = filepath.Join(s.dir, databaseFile)
	}
	if settings.RedisURL == "" {
		s.Options.RedisCluster = false
		if s.Embedded, s.Options.RedisURL, err = startEmbeddedRedis(); err != nil {
			return nil, errors.Join(err, os.RemoveAll(s.dir))
		}
	}
	return s, nil
}

// Remove deletes all that the shop stored. Close its instances first. It takes no context,
// because it must also run after an interrupt.
func (s *Scratch) Remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return errors.Join(s.removeTables(ctx), s.removeKeys(ctx), s.removeQueues())
}

func (s *Scratch) removeTables(ctx context.Context) error {
	if s.dir != "" {
		return os.RemoveAll(s.dir)
	}
	options, err := s.Options.StoreOptions()
	if err != nil {
		return err
	}
	return store.DropTables(ctx, options)
}

func (s *Scratch) removeKeys(ctx context.Context) error {
	if s.Embedded != nil {
		s.Embedded.Close()
		return nil
	}
	client, _, err := newRedis(s.Options)
	if err != nil {
		return err
	}
	return errors.Join(DeleteKeys(ctx, client, s.Options.Namespace), client.Close())
}

// DeleteKeys deletes every Redis key of a namespace.
func DeleteKeys(ctx context.Context, client redis.UniversalClient, namespace string) error {
	onNode := func(ctx context.Context, node *redis.Client) error {
		for cursor, first := uint64(0), true; first || cursor != 0; first = false {
			keys, next, err := node.Scan(ctx, cursor, namespace+":*", 5000).Result()
			if err != nil {
				return err
			}
			deletes := node.Pipeline()
			for _, key := range keys {
				deletes.Unlink(ctx, key)
			}
			if _, err := deletes.Exec(ctx); err != nil {
				return err
			}
			cursor = next
		}
		return nil
	}
	if cluster, ok := client.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, onNode)
	}
	return onNode(ctx, client.(*redis.Client))
}

func (s *Scratch) removeQueues() error {
	a := newApp(s.Options)
	if err := a.prepareBroker(); err != nil || a.broker == nil {
		return err
	}
	return a.broker.DeleteAll()
}
