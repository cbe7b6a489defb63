//go:build unix

package program_test

import (
	"bufio"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A machine has a temporary folder of its own, and shares the deployment's servers.
type machine struct {
	t        *testing.T
	d        *apptest.Deployment
	temp     string
	settings []string
}

func newMachine(t *testing.T, d *apptest.Deployment, settings ...string) machine {
	temp := t.TempDir()
	return machine{t, d, temp, slices.Concat(d.Settings, settings, []string{"TMPDIR=" + temp})}
}

// A scratchRun is a process with a scratch shop.
type scratchRun struct {
	machine
	*exec.Cmd
	id string
}

// startRace returns when the shop has data on all four servers. The race is slow, and long enough for any test.
func (m machine) startRace() scratchRun {
	m.t.Helper()
	others, _ := filepath.Glob(filepath.Join(m.temp, "*"))
	cmd := apptest.Command(m.t, m.settings, "bench", "--strategies", "zookeeper", "--gathering", "on", "--instances", "1",
		"--buyers", "1", "--rate", "5", "--tokens", "900", "--duration", "3m")
	progress, err := cmd.StderrPipe()
	testenv.Must(m.t, errors.Join(err, cmd.Start()))
	for lines := bufio.NewScanner(progress); !regexp.MustCompile(`selling, \d+%, [1-9]`).MatchString(lines.Text()); {
		if last := lines.Text(); !lines.Scan() {
			m.t.Fatalf("the race ended with: %s", last)
		}
	}
	folders, _ := filepath.Glob(filepath.Join(m.temp, "*"))
	folders = slices.DeleteFunc(folders, func(folder string) bool { return slices.Contains(others, folder) })
	run := scratchRun{m, cmd, strings.TrimPrefix(filepath.Base(folders[0]), "lockstock-")}
	m.t.Cleanup(func() { run.end(syscall.SIGHUP) })
	return run
}

func (r scratchRun) end(signal os.Signal) {
	_ = r.Process.Signal(signal) // it may have ended
	_ = r.Process.Signal(syscall.SIGCONT)
	_ = r.Wait()
}

func (m machine) run(args ...string) {
	m.t.Helper()
	if result := apptest.Run(m.t, m.settings, args...); result.Status != 0 {
		m.t.Fatalf("got %+v", result)
	}
}

var (
	briefRace  = []string{"bench", "--strategies", "atomic", "--gathering", "on", "--instances", "1", "--buyers", "1", "--tries", "1"}
	everything = []string{"folder", "tables", "keys", "queues", "znodes"}
)

func (r scratchRun) wantLeft(when string, want ...string) {
	r.t.Helper()
	if left := r.left(); !slices.Equal(left, want) {
		r.t.Errorf("%s there are %v, want %v", when, left, want)
	}
}

// wantKept leaves out the znodes: once a minute, ZooKeeper itself removes those of locks that nobody holds.
func (r scratchRun) wantKept(when string) {
	r.t.Helper()
	if left := r.left(); !strings.HasPrefix(strings.Join(left, " "), "folder tables keys queues") {
		r.t.Errorf("%s there are only %v", when, left)
	}
}

// left lists the kinds of data that the run's shop has.
func (r scratchRun) left() (left []string) {
	t, namespace := r.t, r.d.Namespace+"-"+r.id
	t.Helper()
	_, noFolder := os.Stat(filepath.Join(r.temp, "lockstock-"+r.id))

	db, err := database.Open(t.Context(), database.Options{MySQLDSN: r.d.MySQLDSN})
	testenv.Must(t, err)
	var tables []string
	testenv.Must(t, errors.Join(db.DB.Raw("SHOW TABLES LIKE ?", r.id+"%").Scan(&tables).Error, db.Close()))

	redis, _, err := app.Options{RedisURL: testenv.Redis(t)}.NewRedis()
	testenv.Must(t, err)
	keys, err := redis.Keys(t.Context(), namespace+":*").Result()
	testenv.Must(t, errors.Join(err, redis.Close()))

	broker, err := amqp.Dial(testenv.RabbitMQ(t))
	testenv.Must(t, err)
	defer broker.Close()
	channel, err := broker.Channel()
	testenv.Must(t, err)
	_, noQueue := channel.QueueDeclarePassive(namespace+".work", true, false, false, false, nil)

	zooKeeper, _, err := zk.Connect(testenv.ZooKeeper(t), 10*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	testenv.Must(t, err)
	defer zooKeeper.Close()
	hasNodes, _, err := zooKeeper.Exists("/" + namespace)
	testenv.Must(t, err)

	for i, found := range []bool{noFolder == nil, len(tables) > 0, len(keys) > 0, noQueue == nil, hasNodes} {
		if found {
			left = append(left, everything[i])
		}
	}
	return left
}

func TestTheNextRunClearsWhatDeadRunsLeftAndNeverALiveOnes(t *testing.T) {
	d := apptest.NewDeployment(t)
	link, throughLink := apptest.ProxyDSN(t, d.MySQLDSN)
	here, elsewhere := newMachine(t, d), newMachine(t, d)
	behindLink := here
	behindLink.settings = append(slices.Clip(here.settings), "LOCKSTOCK_MYSQL_DSN="+throughLink)
	deadHere, cutOffHere := here.startRace(), behindLink.startRace()
	deadElsewhere, pausedElsewhere := elsewhere.startRace(), elsewhere.startRace()

	deadHere.end(os.Kill)
	deadElsewhere.end(os.Kill)
	testenv.Must(t, errors.Join(cutOffHere.Process.Signal(syscall.SIGSTOP), pausedElsewhere.Process.Signal(syscall.SIGSTOP)))
	link.Down()
	defer link.Up()
	deadHere.wantKept("after kill -9")

	newMachine(t, d, "LOCKSTOCK_NAMESPACE="+testenv.Name(), "LOCKSTOCK_AMQP_URL=").run(briefRace...)
	deadElsewhere.wantKept("after a run in another namespace")

	here.run("lab", "no-lock")
	deadHere.wantLeft("after the next lesson")
	deadElsewhere.wantLeft("after a lesson on another machine", "folder")
	for _, alive := range []scratchRun{cutOffHere, pausedElsewhere} {
		alive.wantKept("after a lesson beside a live run")
	}

	pausedElsewhere.end(syscall.SIGHUP)
	pausedElsewhere.wantLeft("after SIGHUP")
}

func TestWhatAStoppedServerKeptIsClearedWhenItIsBack(t *testing.T) {
	broker, throughProxy := apptest.ProxyURL(t, testenv.RabbitMQ(t))
	here := newMachine(t, apptest.NewDeployment(t), "LOCKSTOCK_AMQP_URL="+throughProxy)
	race := here.startRace()
	broker.Down()
	_ = race.Wait() // it fails by itself
	race.wantLeft("while RabbitMQ is stopped", "folder", "queues")

	withoutServers := machine{t, here.d, here.temp, []string{"TMPDIR=" + here.temp}}
	withoutServers.run(briefRace...)
	race.wantLeft("after a run on the embedded engines", "folder", "queues")

	broker.Up()
	here.run(briefRace...)
	race.wantLeft("after the next race")
}

func TestTheNextRunClearsTheFolderOfAnEmbeddedRunThatWasKilled(t *testing.T) {
	temp := t.TempDir()
	here := machine{t: t, temp: temp, settings: []string{"TMPDIR=" + temp}}
	databases := func() []string {
		found, _ := filepath.Glob(filepath.Join(temp, "*", "shop.db"))
		return found
	}
	killed := apptest.Command(t, here.settings, "bench", "--buyers", "1", "--rate", "1", "--duration", "3m")
	testenv.Must(t, killed.Start())
	testenv.Eventually(t, "the race has a database", func() bool { return len(databases()) == 1 })
	here.run(briefRace...)
	if len(databases()) != 1 {
		t.Error("a live run lost its database")
	}
	scratchRun{Cmd: killed}.end(os.Kill)
	here.run("lab", "no-lock")
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("%v are left (%v)", left, err)
	}
}
