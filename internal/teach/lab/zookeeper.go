package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"lockstock/internal/platform/lock/zklock"
)

func dialZooKeeper(servers []string, session time.Duration) *zk.Conn {
	conn, _, err := zk.Connect(got(zklock.Resolve(context.Background(), servers)), session, zk.WithLogger(log.New(io.Discard, "", 0)))
	must(err)
	return conn
}

// watchZooKeeper connects the house, and sees to it that the scratch shop's nodes are deleted.
func (s *stage) watchZooKeeper() {
	options := s.scratch.Options
	// The service's own client says promptly and clearly when nobody answers.
	must(got(zklock.New(options.ZooKeeper, options.Namespace, usualLease)).Close())
	s.zookeeper = dialZooKeeper(options.ZooKeeper, usualLease)
	s.closers = append(s.closers, func() error {
		defer s.zookeeper.Close()
		root, _, _ := strings.Cut(s.lockNode("mug"), "/locks/")
		return s.deleteNodes(root)
	})
	s.zookeeperLocks() // returns once it is known which server of an ensemble all are to use
}

func (s *stage) deleteNodes(node string) error {
	children, _, err := s.zookeeper.Children(node)
	for _, child := range children {
		err = errors.Join(err, s.deleteNodes(node+"/"+child))
	}
	if err == nil {
		err = s.zookeeper.Delete(node, -1)
	}
	if errors.Is(err, zk.ErrNoNode) {
		return nil
	}
	return err
}

func (s *stage) lockNode(sku string) string {
	return zklock.Path(s.scratch.Options.Namespace, lockName(sku))
}

// zookeeperLocks finds the first node in line, and the readers that share with it.
func (s *stage) zookeeperLocks() (locks []Lock) {
	if s.zookeeper == nil {
		return nil
	}
	isReader := func(node string) bool { return strings.HasPrefix(node, "read-") }
	number := func(node string) string { return strings.TrimLeft(node, "abcdefghijklmnopqrstuvwxyz") }
	for _, sku := range s.skus() {
		line, _, err := s.zookeeper.Children(s.lockNode(sku))
		if err != nil && !errors.Is(err, zk.ErrNoNode) {
			must(fmt.Errorf("zookeeper: %w", err))
		}
		slices.SortFunc(line, func(a, b string) int { return strings.Compare(number(a), number(b)) })
		for i, node := range line {
			if i > 0 && (!isReader(node) || !isReader(line[0])) {
				break
			}
			locks = append(locks, Lock{Name: sku, Where: inZooKeeper, Holder: s.alias(s.lockNode(sku) + "/" + node), Expires: true})
		}
	}
	return locks
}
