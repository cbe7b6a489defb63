package redislock

import "lockstock/internal/platform/lock"

// Woken is a waiter's wake-up without the poll behind it.
func Woken(waiter lock.Lease) <-chan struct{} { return waiter.(*lease).woken }
