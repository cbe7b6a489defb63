package deploy

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A deployment is the compose stack with no containers: it runs each service's own command, environment
// and health check against the test servers, and changes only addresses and folders.
type deployment struct {
	services  map[string]service
	program   string
	volumes   map[string]string // a folder for each named volume
	servers   map[string]swap   // by setting
	namespace string
}

type swap struct{ inCompose, native string }

func newDeployment(t *testing.T, envFile string) *deployment {
	t.Helper()
	scratch := apptest.NewDeployment(t)
	d := &deployment{services: resolve(t, envFile+"\nLOCKSTOCK_NAMESPACE="+scratch.Namespace), program: apptest.Binary(t), volumes: map[string]string{}, namespace: scratch.Namespace}
	// What reaches each server inside the stack follows from that server's own entry.
	address := func(name string) string { return fmt.Sprintf("%s:%d", name, d.services[name].Ports[0].Target) }
	db, broker := d.services["mysql"].Environment, d.services["rabbitmq"].Environment
	d.servers = map[string]swap{
		"LOCKSTOCK_MYSQL_DSN": {
			fmt.Sprintf("%s:%s@tcp(%s)/%s", db["MYSQL_USER"], db["MYSQL_PASSWORD"], address("mysql"), db["MYSQL_DATABASE"]),
			scratch.MySQLDSN,
		},
		"LOCKSTOCK_REDIS_URL": {"redis://" + address("redis"), testenv.Redis(t)},
		"LOCKSTOCK_AMQP_URL": {
			fmt.Sprintf("amqp://%s:%s@%s/", broker["RABBITMQ_DEFAULT_USER"], broker["RABBITMQ_DEFAULT_PASS"], address("rabbitmq")),
			testenv.RabbitMQ(t),
		},
	}
	if _, started := d.services["zookeeper"]; started {
		d.servers["LOCKSTOCK_ZOOKEEPER"] = swap{address("zookeeper"), strings.Join(testenv.ZooKeeper(t), ",")}
	} else {
		d.servers["LOCKSTOCK_ZOOKEEPER"] = swap{"zookeeper:2181", testenv.FreeAddress(t)} // absent here too
	}
	return d
}

// A container is one service's process.
type container struct {
	*apptest.Process
	inside shell // as with "docker compose exec"
	port   string
	args   []string
}

// up starts the services at the same moment, and waits for their health checks.
func (d *deployment) up(t *testing.T, names ...string) []*container {
	t.Helper()
	var containers []*container
	for _, name := range names {
		containers = append(containers, d.create(t, d.services[name]))
	}
	var starting sync.WaitGroup
	for _, c := range containers {
		starting.Go(func() { c.Process = apptest.Start(t, c.inside.command(d.program, c.args...), "") })
	}
	starting.Wait()
	if t.Failed() {
		t.FailNow()
	}
	for i, c := range containers {
		check := d.services[names[i]].Healthcheck.Test
		if len(check) < 3 || check[0] != "CMD" || check[1] != "lockstock" {
			t.Fatalf("the health check %q needs more than the binary", check)
		}
		testenv.Eventually(t, names[i]+" is healthy", func() bool {
			// The instance listens on loopback only; its check sees the wildcard that it would see in Docker.
			_, err := c.inside.with("LOCKSTOCK_LISTEN=0.0.0.0:"+c.port).try(d.program, check[2:]...)
			return err == nil
		})
	}
	return containers
}

func (c *container) as(bearer string) apptest.Client {
	return apptest.Client{Site: c.Site, Bearer: bearer}
}

func (d *deployment) create(t *testing.T, s service) *container {
	t.Helper()
	port, volume := testenv.FreePort(t), s.Volumes[0]
	if d.volumes[volume.Source] == "" {
		d.volumes[volume.Source] = t.TempDir()
	}
	listen := "0.0.0.0:" + strconv.Itoa(s.Ports[0].Target)
	if s.Environment["LOCKSTOCK_LISTEN"] != listen {
		t.Fatalf("LOCKSTOCK_LISTEN = %q, but the published port leads to %s", s.Environment["LOCKSTOCK_LISTEN"], listen)
	}
	local := strings.NewReplacer(listen, "127.0.0.1:"+port, volume.Target, d.volumes[volume.Source])

	inside := shell{d.volumes[volume.Source], []string{"LOCKSTOCK_NAMESPACE=" + d.namespace}}
	for name, value := range s.Environment {
		server, isServer := d.servers[name]
		switch {
		case !isServer:
			value = local.Replace(value)
		case value == server.inCompose:
			value = server.native
		default:
			t.Fatalf("%s = %q, but that server is at %q", name, value, server.inCompose)
		}
		inside = inside.with(name + "=" + value)
	}
	var args []string
	for _, arg := range s.Command {
		args = append(args, local.Replace(arg))
	}
	return &container{inside: inside, port: port, args: args}
}

func TestComposeUpWithNothingSetAndAgainAfterDown(t *testing.T) {
	d := newDeployment(t, "")
	apps := d.up(t, "app1", "app2")
	apps[0].Secret = apps[1].inside.run(t, d.program, "secret")
	stocked := apps[0].SKU("mug").Available
	alice := apps[0].inside.run(t, d.program, "jwt", "--user", "alice")
	token := apps[0].as(alice).Token()
	apps[1].as(alice).Do("POST", "/v1/orders", apptest.Submission(token, oneMug)).Want("201")

	secret := apps[0].Secret
	stop(t, apps[0].Process)
	stop(t, apps[1].Process)
	apps = d.up(t, "app1", "app2")
	apps[0].Secret = secret
	apps[1].as(alice).Do("GET", "/v1/orders/"+token, "").Want("200")
	apps[0].WantStock("mug", stocked-1, 1, 0) // the sample was not loaded again
	apps[1].inside.run(t, d.program, "audit")
	apps[0].as(sign(t, secret)).Checkout(oneMug).Want("201")
}

const givenSecret = "a secret of at least thirty-two bytes"

func TestComposeUpWithASecretAndZooKeeper(t *testing.T) {
	d := newDeployment(t, "COMPOSE_PROFILES=zookeeper\nLOCKSTOCK_STRATEGY=zookeeper\nLOCKSTOCK_JWT_SECRET="+givenSecret)
	app := d.up(t, "app1")[0]
	if !strings.Contains(app.Output(), `"strategy":"zookeeper"`) {
		t.Errorf("the instance did not take the strategy:\n%s", app.Output())
	}
	app.as(sign(t, givenSecret)).Checkout(oneMug).Want("201")
}

func TestComposeLabKeepsASecretOfItsOwn(t *testing.T) {
	d := newDeployment(t, "COMPOSE_PROFILES=lab\nLOCKSTOCK_JWT_SECRET="+givenSecret)
	lab := d.up(t, "lab")[0]
	lab.as(lab.inside.run(t, d.program, "jwt", "--data", ".", "--user", "alice")).Checkout(oneMug).Want("201")
	lab.as(sign(t, givenSecret)).Do("GET", apptest.SKUPath("mug"), "").Want("unauthenticated")
	stop(t, lab.Process)
}

// sign makes a JWT as docs/install.md tells a storefront to.
func sign(t *testing.T, secret string) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": "customer-42", "exp": time.Now().Add(15 * time.Minute).Unix()}
	bearer, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
	testenv.Must(t, err)
	return bearer
}
