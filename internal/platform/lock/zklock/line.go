package zklock

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/go-zookeeper/zk"
)

// A contender's node is one of these, followed by the number that ZooKeeper gives it.
const (
	readerPrefix = "read-"
	writerPrefix = "write-"
)

// blocker returns the nearest node before own that conflicts with it, or "" if
// own holds the lock. Only two readers do not conflict.
func blocker(line []string, own string) string {
	nearest := ""
	for _, node := range line {
		conflicts := !strings.HasPrefix(own, readerPrefix) || !strings.HasPrefix(node, readerPrefix)
		if conflicts && before(node, own) && (nearest == "" || before(nearest, node)) {
			nearest = node
		}
	}
	return nearest
}

// before subtracts rather than compares, as the 32-bit counter can wrap around.
func before(a, b string) bool { return sequence(a)-sequence(b) < 0 }

func sequence(node string) int32 {
	_, digits, _ := strings.Cut(node, "-")
	number, _ := strconv.ParseInt(digits, 10, 32)
	return int32(number)
}

// nodePrefix is the path of a contender's node, without its number.
func nodePrefix(dir string, shared bool) string {
	if shared {
		return dir + "/" + readerPrefix
	}
	return dir + "/" + writerPrefix
}

// createNode adds a contender under dir, and returns its path.
func createNode(conn *zk.Conn, dir string, shared bool) (created string, err error) {
	// The server may sweep an empty container away between any two requests.
	const attempts = 4
	for range attempts {
		created, err = conn.Create(nodePrefix(dir, shared), nil, zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll))
		if !errors.Is(err, zk.ErrNoNode) {
			break
		}
		if err := createContainer(conn, dir); err != nil && !errors.Is(err, zk.ErrNoNode) {
			return "", err
		}
	}
	return created, err
}

// createContainer makes dir and whichever of its parents are missing.
func createContainer(conn *zk.Conn, dir string) error {
	_, err := conn.CreateContainer(dir, nil, zk.FlagContainer, zk.WorldACL(zk.PermAll))
	if errors.Is(err, zk.ErrNoNode) {
		if err = createContainer(conn, path.Dir(dir)); err == nil {
			_, err = conn.CreateContainer(dir, nil, zk.FlagContainer, zk.WorldACL(zk.PermAll))
		}
	}
	if errors.Is(err, zk.ErrNodeExists) {
		return nil
	}
	return err
}
