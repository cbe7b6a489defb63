package tap

import (
	"sync"

	"lockstock/internal/platform/lock/redislock"
	"lockstock/internal/platform/lock/zklock"
)

// Names says where a scratch shop keeps its data, and gives each random ID in it a readable name.
type Names struct {
	Namespace, TablePrefix string
	SKUs                   []string // sorted

	aliases sync.Map
}

// LockName is what the service calls the lock on a SKU.
func LockName(sku string) string { return "sku:" + sku }

// Key is a Redis key of the shop.
func (n *Names) Key(name string) string { return n.Namespace + ":" + name }

// LockKey is the Redis key of the lock on a SKU.
func (n *Names) LockKey(sku string) string { return redislock.Key(n.Namespace, LockName(sku)) }

// LockNode is the ZooKeeper node under which the waiters for a SKU queue.
func (n *Names) LockNode(sku string) string { return zklock.Path(n.Namespace, LockName(sku)) }

// SetAlias gives an ID its readable name.
func (n *Names) SetAlias(id, alias string) { n.aliases.Store(id, alias) }

// Alias returns an ID's readable name, or the ID if it has none.
func (n *Names) Alias(id string) string {
	if name, known := n.aliases.Load(id); known {
		return name.(string)
	}
	return id
}

// nameOwners gives the client's name to each new lock owner in a command of its own.
func (c *Client) nameOwners(command string) {
	for _, id := range RandomID.FindAllString(c.Names.Abridge(command), -1) {
		c.Names.aliases.LoadOrStore(id, c.Name)
	}
}
