package apptest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/rabbit"
	"lockstock/internal/teach/scratch"
	"lockstock/test/support/testenv"
)

// Deployment is a shop on the real servers, with a database and a namespace of its own, for `lockstock serve`.
type Deployment struct {
	MySQLDSN, Namespace, Secret string
	// Settings are the variables of its commands, as NAME=value. Of two with one name, the later wins.
	Settings []string

	tb testing.TB
}

// NewDeployment makes the database.
func NewDeployment(tb testing.TB) *Deployment {
	tb.Helper()
	redisURL, amqpURL := testenv.Redis(tb), testenv.RabbitMQ(tb)
	d := &Deployment{MySQLDSN: NewDatabase(tb), Namespace: testenv.Name(), Secret: rand.Text() + rand.Text(), tb: tb}
	d.Settings = []string{
		"LOCKSTOCK_LISTEN=127.0.0.1:0", "LOCKSTOCK_MYSQL_DSN=" + d.MySQLDSN, "LOCKSTOCK_REDIS_URL=" + redisURL, "LOCKSTOCK_AMQP_URL=" + amqpURL,
		"LOCKSTOCK_ZOOKEEPER=" + strings.Join(testenv.ZooKeeper(tb), ","), "LOCKSTOCK_NAMESPACE=" + d.Namespace, "LOCKSTOCK_JWT_SECRET=" + d.Secret,
	}
	tb.Cleanup(func() {
		options, err := redis.ParseURL(redisURL)
		testenv.Must(tb, err)
		client := redis.NewClient(options)
		testenv.Must(tb, scratch.DeleteKeys(context.Background(), client, d.Namespace))
		testenv.Must(tb, client.Close())
		testenv.Must(tb, rabbit.New(amqpURL, nil, d.Namespace, slog.Default()).DeleteAll())
	})
	return d
}

// NewDatabase makes an empty database for the length of the test, and returns its DSN.
func NewDatabase(tb testing.TB) string {
	tb.Helper()
	config, err := mysql.ParseDSN(testenv.MySQL(tb))
	testenv.Must(tb, err)
	server, err := database.Open(context.Background(), database.Options{MySQLDSN: testenv.MySQL(tb), Maintenance: true})
	testenv.Must(tb, err)
	config.DBName = "lockstock_" + testenv.Name()
	testenv.Must(tb, server.DB.Exec("CREATE DATABASE "+config.DBName).Error)
	tb.Cleanup(func() {
		testenv.Must(tb, server.DB.Exec("DROP DATABASE "+config.DBName).Error)
		testenv.Must(tb, server.Close())
	})
	return config.FormatDSN()
}

// Serve starts an instance, with more settings.
func (d *Deployment) Serve(settings ...string) *Process {
	d.tb.Helper()
	return Start(d.tb, Command(d.tb, slices.Concat(d.Settings, settings), "serve"), d.Secret)
}

// Run runs a command against the deployment.
func (d *Deployment) Run(args ...string) Result {
	d.tb.Helper()
	return Run(d.tb, d.Settings, args...)
}

// MustBalance fails the test unless `lockstock audit` passes.
func (d *Deployment) MustBalance() {
	d.tb.Helper()
	if result := d.Run("audit"); result.Status != 0 {
		d.tb.Errorf("the audit fails: %s%s", result.Stdout, result.Stderr)
	}
}
