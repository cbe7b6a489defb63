// Package internal embeds the files that the lab shows as fixes, so that what a reader sees is what ran.
// It stands here because go:embed cannot reach upwards.
package internal

import "embed"

// Source holds the files, named from this folder.
//
//go:embed stock/*.go token/spend.lua platform/rabbit/topology.go
//go:embed shop/close.go shop/place.go service/commit.go service/group_commit.go store/orders.go
//go:embed platform/lock/locker.go platform/lock/name.go platform/lock/watchdog.go
//go:embed platform/lock/redislock/redislock.go platform/lock/redislock/scripts.go platform/lock/rowlock/lease.go platform/lock/zklock/line.go
var Source embed.FS
