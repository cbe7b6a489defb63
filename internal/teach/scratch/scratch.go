// Package scratch makes throwaway shops, for the lessons, the races and the tests.
package scratch

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/rabbit"
)

// Shop is room for a throwaway shop: prefixed tables, keys and queues on the servers that are configured,
// and embedded engines in place of those that are not. It touches none of the real shop's data.
type Shop struct {
	// Options make an instance of the shop. Its JWTSecret is its own.
	Options app.Options
	// Embedded is the Redis in this process, or nil where a real one is used.
	Embedded *miniredis.Miniredis

	dir string
}

// New stores nothing on a server yet: the first instance does.
func New(settings config.Settings) (*Shop, error) {
	id := "scratch_" + strings.ToLower(rand.Text()[:8])
	s := &Shop{Options: app.Options{Settings: settings, TablePrefix: id + "_"}}
	s.Options.Namespace = settings.Namespace + "-" + id
	s.Options.JWTSecret, s.Options.JWTSecretFile, s.Options.JWTSecretAlt = rand.Text()+rand.Text(), "", ""
	var err error
	if settings.MySQLDSN == "" {
		if s.dir, err = os.MkdirTemp("", "lockstock-scratch-"); err != nil {
			return nil, err
		}
		s.Options.SQLitePath = filepath.Join(s.dir, "shop.db")
	}
	if settings.RedisURL == "" {
		s.Options.RedisCluster = false
		if s.Embedded, s.Options.RedisURL, err = StartEmbeddedRedis(); err != nil {
			return nil, errors.Join(err, os.RemoveAll(s.dir))
		}
	}
	return s, nil
}

// Remove deletes all that the shop stored. Close its instances first. It takes no context,
// because it must also run after an interrupt.
func (s *Shop) Remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return errors.Join(s.removeTables(ctx), s.removeKeys(ctx), s.removeQueues())
}

func (s *Shop) removeTables(ctx context.Context) error {
	if s.dir != "" {
		return os.RemoveAll(s.dir)
	}
	options, err := s.Options.DatabaseOptions()
	if err != nil {
		return err
	}
	return database.DropTables(ctx, options)
}

func (s *Shop) removeKeys(ctx context.Context) error {
	if s.Embedded != nil {
		s.Embedded.Close()
		return nil
	}
	client, _, err := s.Options.NewRedis()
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

func (s *Shop) removeQueues() error {
	if s.Options.AMQPURL == "" {
		return nil
	}
	rootCAs, err := s.Options.RootCAs()
	if err != nil {
		return err
	}
	return rabbit.New(s.Options.AMQPURL, rootCAs, s.Options.Namespace, slog.New(slog.DiscardHandler)).DeleteAll()
}
