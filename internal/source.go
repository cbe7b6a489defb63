// Package internal embeds the code that the lab shows, so that what a reader sees is what ran.
// It stands here because go:embed cannot reach upwards.
package internal

import "embed"

// Source holds the files, named from this folder.
//
//go:embed teach/lab/lessons/*.go stock/*.go token/*.lua platform/rabbit/topology.go
//go:embed shop/*.go service/*.go store/*.go
//go:embed platform/lock/locker.go platform/lock/name.go platform/lock/watchdog.go
//go:embed platform/lock/redislock/redislock.go platform/lock/redislock/scripts.go platform/lock/rowlock/lease.go
//go:embed platform/lock/zklock/lease.go platform/lock/zklock/line.go
var Source embed.FS
