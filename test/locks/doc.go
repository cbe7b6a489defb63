// Package locks tests `lockstock lock` and the lock strategies on real
// processes: signalled, killed and frozen.
package locks
