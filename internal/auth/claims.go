package auth

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"time"

	"lockstock/internal/shop"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// clockSkew is how far the signer's clock may be ahead. Many signers set nbf to their own present.
	clockSkew = 30 * time.Second
	// An exp this large is the year 33658 in seconds, and 2001 in milliseconds.
	millisecondsFrom = 1e12
)

// claims are those of a JWT that a caller sent.
type claims struct {
	jwt.RegisteredClaims
	Role shop.Role `json:"role"`
	// RawAudience tells an aud that is empty from one that is absent.
	RawAudience jsontext.Value `json:"aud"`
}

// UnmarshalJSON matches names exactly and refuses a repeated one. encoding/json would read "Role" as "role".
func (c *claims) UnmarshalJSON(data []byte) error {
	type fields claims
	return json.Unmarshal(data, (*fields)(c))
}

// check says why the claims are not good for this audience now.
func (c *claims) check(audience string, now time.Time) error {
	switch {
	case c.ExpiresAt == nil:
		return errors.New("it has no exp")
	case c.ExpiresAt.Unix() >= millisecondsFrom:
		return errors.New("its exp must be in seconds since 1970, not milliseconds")
	case !now.Before(c.ExpiresAt.Time):
		return errors.New("it has expired")
	case c.NotBefore != nil && c.NotBefore.After(now.Add(clockSkew)):
		return errors.New("its nbf is still to come")
	case c.RawAudience != nil && !names(c.RawAudience, audience):
		return errors.New("its aud does not name this shop's LOCKSTOCK_JWT_AUDIENCE")
	}
	return c.caller().Check()
}

func (c *claims) caller() shop.Caller { return shop.Caller{Name: c.Subject, Role: c.Role} }

// names reports whether aud is the audience, or a list of strings that has it.
func names(aud jsontext.Value, audience string) bool {
	var audiences jwt.ClaimStrings
	return audiences.UnmarshalJSON(aud) == nil && slices.Contains(audiences, audience)
}
