package deploy

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A service is one entry of docker-compose.yml, as Compose resolves it.
type service struct {
	Image       string
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	DependsOn   map[string]struct{ Condition string } `json:"depends_on"`
	Volumes     []struct{ Type, Source, Target string }
	Ports       []struct {
		HostIP    string `json:"host_ip"`
		Published string
		Target    int
	}
}

// resolve asks Compose for the services that "up" would start, if .env held envFile.
func resolve(t *testing.T, envFile string) map[string]service {
	t.Helper()
	path := filepath.Join(t.TempDir(), "env")
	testenv.Must(t, os.WriteFile(path, []byte(envFile), 0o600))
	program, args := "docker", []string{"--env-file", path, "config", "--format", "json"}
	if exec.Command("docker", "compose", "version").Run() == nil {
		args = slices.Insert(args, 0, "compose")
	} else {
		program = testenv.Program(t, "docker-compose")
	}
	var file struct{ Services map[string]service }
	testenv.Must(t, json.Unmarshal([]byte(shell{dir: apptest.Root()}.run(t, program, args...)), &file))
	return file.Services
}

func exampleEnv(t *testing.T) string {
	t.Helper()
	example, err := os.ReadFile(filepath.Join(apptest.Root(), ".env.example"))
	testenv.Must(t, err)
	return string(example)
}

func TestComposeProfiles(t *testing.T) {
	for name, c := range map[string]struct{ envFile, want string }{
		"nothing set":        {"", "app1 app2 mysql rabbitmq redis"},
		"lab":                {"COMPOSE_PROFILES=lab", "app1 app2 lab mysql rabbitmq redis zookeeper"},
		"zookeeper strategy": {strings.Replace(exampleEnv(t), "=pessimistic", "=zookeeper", 1), "app1 app2 mysql rabbitmq redis zookeeper"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(slices.Sorted(maps.Keys(resolve(t, c.envFile))), " "); got != c.want {
				t.Errorf("services = %s, want %s", got, c.want)
			}
		})
	}
}

func TestExampleEnvStatesTheDefaults(t *testing.T) {
	const everything = "\nCOMPOSE_PROFILES=lab"
	if diff := cmp.Diff(resolve(t, everything), resolve(t, exampleEnv(t)+everything)); diff != "" {
		t.Errorf("copying .env.example to .env changes the stack:\n%s", diff)
	}
}

func TestComposeServicesAreSafeToStart(t *testing.T) {
	const movedFrom = 50000
	envFile := "COMPOSE_PROFILES=lab\n"
	for i, name := range regexp.MustCompile(`(?m)^\w+_PORT=`).FindAllString(exampleEnv(t), -1) {
		envFile += name + strconv.Itoa(movedFrom+i) + "\n"
	}
	pinned := regexp.MustCompile(`^[a-z]+:\d+\.\d+\.\d+`)
	published := map[string]bool{}
	for name, s := range resolve(t, envFile) {
		if s.Image != "" && !pinned.MatchString(s.Image) {
			t.Errorf("%s: %s is not an official image of one version", name, s.Image)
		}
		if len(s.Healthcheck.Test) == 0 {
			t.Errorf("%s has no health check", name)
		}
		for server, wait := range s.DependsOn {
			if wait.Condition != "service_healthy" {
				t.Errorf("%s does not wait until %s is healthy", name, server)
			}
		}
		if len(s.Volumes) == 0 || s.Volumes[0].Type != "volume" || s.Volumes[0].Source == "" {
			t.Errorf("%s keeps its data in no named volume: %v", name, s.Volumes)
		}
		for _, port := range s.Ports {
			number, _ := strconv.Atoi(port.Published) // 0 fails below
			if port.HostIP != "127.0.0.1" || number < movedFrom || published[port.Published] {
				t.Errorf("%s: %+v must be on 127.0.0.1 and moved by a variable of its own in .env.example", name, port)
			}
			published[port.Published] = true
		}
	}
}
