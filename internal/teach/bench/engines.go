package bench

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/internal/teach/scratch"
)

// Engine is a server that the shop ran on, or its stand-in in this process.
type Engine struct {
	Name     string `json:"name"`
	Version  string `json:"version,omitempty"` // empty if it would not say
	Embedded bool   `json:"embedded"`
}

func (e Engine) String() string {
	text := strings.TrimSpace(e.Name + " " + e.Version)
	if e.Embedded {
		text += " (embedded)"
	}
	return text
}

func machine() string {
	return fmt.Sprintf("%d CPUs, %s/%s, %s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

// enginesOf asks each engine what it is. One that does not answer is still named, with no version.
func enginesOf(ctx context.Context, room *scratch.Shop, a *app.App, guard string) []Engine {
	engines := []Engine{databaseEngine(ctx, a.Database)}
	if room.Embedded != nil {
		engines = append(engines, Engine{"miniredis", moduleVersion("github.com/alicebob/miniredis/v2"), true})
	} else {
		engines = append(engines, Engine{Name: "Redis", Version: versionAfter("redis_version:", a.Redis.Info(ctx, "server").Val())})
	}
	if room.Options.AMQPURL != "" {
		engines = append(engines, Engine{Name: "RabbitMQ", Version: rabbitVersion(room.Options)})
	}
	if guard == "zookeeper" {
		engines = append(engines, Engine{Name: "ZooKeeper", Version: zooKeeperVersion(room.Options.ZooKeeper[0])})
	}
	return engines
}

func databaseEngine(ctx context.Context, s *database.Pools) Engine {
	var version string
	s.DB.WithContext(ctx).Raw("SELECT {version}").Scan(&version)
	switch number := versionAfter("", version); {
	case s.Name() == "sqlite":
		return Engine{"SQLite", number, true}
	case strings.Contains(version, "MariaDB"):
		return Engine{Name: "MariaDB", Version: number}
	default:
		return Engine{Name: "MySQL", Version: number}
	}
}

func rabbitVersion(options app.Options) string {
	rootCAs, _ := options.RootCAs() // the instances have read them already
	connection, err := amqp.DialConfig(options.AMQPURL, amqp.Config{Dial: amqp.DefaultDial(dialTimeout), TLSClientConfig: &tls.Config{RootCAs: rootCAs}})
	if err != nil {
		return ""
	}
	defer connection.CloseDeadline(time.Now().Add(dialTimeout)) //nolint:errcheck // nothing was sent
	return versionAfter("", fmt.Sprint(connection.Properties["version"]))
}

func zooKeeperVersion(address string) string {
	socket, err := net.DialTimeout("tcp", address, dialTimeout)
	if err != nil {
		return ""
	}
	defer socket.Close()
	_ = socket.SetDeadline(time.Now().Add(dialTimeout)) // any failure shows as an empty answer
	_, _ = io.WriteString(socket, "srvr")
	status, _ := io.ReadAll(io.LimitReader(socket, 4096))
	return versionAfter("version: ", string(status))
}

func moduleVersion(path string) string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == path {
				return versionAfter("v", module.Version)
			}
		}
	}
	return ""
}

func versionAfter(label, text string) string {
	return strings.TrimPrefix(regexp.MustCompile(label+`\d+(\.\d+)+`).FindString(text), label)
}
