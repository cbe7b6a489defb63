package shop

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Role is what kind of caller someone is.
type Role string

// The roles. A buyer's JWT has no role claim.
const (
	Buyer    Role = ""
	Payments Role = "payments"
	Admin    Role = "admin"
)

// Caller is who asks for a use case. The zero Caller may do nothing.
type Caller struct {
	Name string
	Role Role
}

// Action is something that only some roles may do.
type Action int

// The actions.
const (
	ReadCatalogue Action = iota
	EditCatalogue
	AdjustStock
	ReadRecords // adjustments, refusals and refused payments
	Buy         // use a cart, take tokens, and place orders
	ReadOrder
	ListOrders
	CancelOrder
	PayOrder
)

// allowed is the one place that says who may do what. [Caller.CanReach] adds whose orders.
var allowed = [...][]Role{
	ReadCatalogue: {Buyer, Payments, Admin},
	EditCatalogue: {Admin},
	AdjustStock:   {Admin},
	ReadRecords:   {Admin},
	Buy:           {Buyer},
	ReadOrder:     {Buyer, Payments, Admin},
	ListOrders:    {Buyer, Admin},
	CancelOrder:   {Buyer, Admin},
	PayOrder:      {Payments, Admin},
}

// May returns nil, or the refusal that names the roles which may.
func (c Caller) May(action Action) error {
	if c.Name != "" && slices.Contains(allowed[action], c.Role) {
		return nil
	}
	var roles []string
	for _, role := range allowed[action] {
		if role == Buyer {
			roles = append(roles, "no role (a buyer's)")
		} else {
			roles = append(roles, "the role "+string(role))
		}
	}
	return &Refusal{Code: Forbidden, Detail: "This route needs a JWT with " + strings.Join(roles, " or ") + "."}
}

// CanReach reports whether the caller can see a buyer's orders. A buyer sees only their own.
func (c Caller) CanReach(buyer string) bool { return c.Role != Buyer || c.Name == buyer }

// Narrow limits a filter to the orders that the caller can reach.
func (c Caller) Narrow(filter OrderFilter) (OrderFilter, error) {
	if filter.Buyer != "" && !c.CanReach(filter.Buyer) {
		return filter, &Refusal{Code: Forbidden, Field: "buyer", Detail: "Only an admin can list another buyer's orders. Leave buyer out."}
	}
	if c.Role == Buyer {
		filter.Buyer = c.Name
	}
	return filter, nil
}

// Check returns what is wrong with a caller that a JWT names.
func (c Caller) Check() error {
	if CheckID("sub", c.Name) != nil {
		return fmt.Errorf("the user (sub) must be 1 to %d characters, none of them a control character", MaxIDChars)
	}
	if !slices.Contains(allowed[ReadCatalogue], c.Role) {
		return errors.New("the role must be payments or admin, or absent for a buyer")
	}
	return nil
}
