// Package internal embeds the files that the lab shows as fixes, so that what a reader sees is what ran.
// It stands here because go:embed cannot reach upwards.
package internal

import "embed"

// Source holds the files, named from this folder.
//
//go:embed stock/*.go token/spend.lua rabbit/topology.go
//go:embed shop/close.go shop/place.go shop/save.go shop/writepath.go
//go:embed lock/locker.go lock/name.go lock/watchdog.go
//go:embed lock/redislock/redislock.go lock/redislock/scripts.go lock/rowlock/lease.go lock/zklock/line.go
var Source embed.FS
