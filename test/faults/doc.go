// Package faults tests the built program under crashes, outages and overload. It has no code but tests.
//
// The fault suite runs two instances on servers of its own, keeps customers shopping on both, and strikes.
// After each fault it compares all that the customers were told with what the shop has stored and announced.
//
//	faults_test.go     the faults
//	switchover_test.go a change of primary, with a real replica
//	checks_test.go     the promises that must hold after each
//	customers_test.go  the load
//	planted_test.go    bugs that the suite must catch
//
// go test runs each kind of fault once. scripts/faults runs every kind under every strategy.
package faults
