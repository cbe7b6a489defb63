// Package store is the shop's SQL: it reads and writes the types of package shop, and decides nothing.
//
// Each function takes the connection or transaction to use. Only the UPDATE of the stock counts is elsewhere,
// in package stock, because it differs with the strategy.
package store
