// Package auth signs and checks the HS256 JWTs that say who is calling.
//
// A bearer is accepted only if it is signed with a known secret, has not expired, and names a subject
// and no unknown role.
package auth

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Role is what a caller may do.
type Role string

// The roles. A buyer's bearer has no role claim.
const (
	Buyer    Role = ""
	Payments Role = "payments"
	Admin    Role = "admin"
)

// Caller is who a bearer speaks for.
type Caller struct {
	Name string
	Role Role
}

const maxNameChars = 64

func (c Caller) check() error {
	if c.Name == "" || utf8.RuneCountInString(c.Name) > maxNameChars || !utf8.ValidString(c.Name) || strings.ContainsFunc(c.Name, unicode.IsControl) {
		return fmt.Errorf("the user (sub) must be 1 to %d characters, none of them a control character", maxNameChars)
	}
	if c.Role != Buyer && c.Role != Payments && c.Role != Admin {
		return errors.New("the role must be payments or admin, or absent for a buyer")
	}
	return nil
}

type claims struct {
	jwt.RegisteredClaims
	Role Role `json:"role,omitempty"`
}

// Sign returns a bearer for the caller that is good for ttl.
func Sign(secret string, caller Caller, ttl time.Duration) (string, error) {
	if err := caller.check(); err != nil {
		return "", err
	}
	registered := jwt.RegisteredClaims{Subject: caller.Name, ExpiresAt: jwt.NewNumericDate(time.Now().Add(ttl))}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims{registered, caller.Role}).SignedString([]byte(secret))
}

// A buyer sends the same bearer again and again, so the good ones are remembered, within these bounds.
const (
	rememberedBearers  = 10_000
	maxRememberedBytes = 1024
)

// Verifier checks bearers.
type Verifier struct {
	parser   *jwt.Parser
	secrets  jwt.VerificationKeySet
	verified *lru.Cache[string, pass]
}

type pass struct {
	caller  Caller
	expires time.Time
}

// NewVerifier accepts bearers signed with any of the secrets. An empty secret signs nothing.
func NewVerifier(secrets ...string) *Verifier {
	v := &Verifier{parser: jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())}
	v.verified, _ = lru.New[string, pass](rememberedBearers) // fails only for a size below 1
	for _, secret := range secrets {
		if secret != "" {
			v.secrets.Keys = append(v.secrets.Keys, []byte(secret))
		}
	}
	return v
}

// Verify returns who the bearer speaks for. Its error is fit to show to the caller.
func (v *Verifier) Verify(bearer string) (Caller, error) {
	if known, ok := v.verified.Get(bearer); ok && time.Now().Before(known.expires) {
		return known.caller, nil
	}
	var c claims
	_, err := v.parser.ParseWithClaims(bearer, &c, func(*jwt.Token) (any, error) { return v.secrets, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return Caller{}, errors.New("it has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return Caller{}, errors.New("its nbf is still to come")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return Caller{}, errors.New("it has no exp")
	case errors.Is(err, jwt.ErrTokenMalformed):
		return Caller{}, errors.New("it is not a JWT whose sub and role are strings and whose exp is a number")
	case err != nil:
		return Caller{}, errors.New("it is not an HS256 JWT signed with this shop's secret")
	}
	caller := Caller{c.Subject, c.Role}
	if err := caller.check(); err != nil {
		return Caller{}, err
	}
	if len(bearer) <= maxRememberedBytes {
		v.verified.Add(bearer, pass{caller, c.ExpiresAt.Time})
	}
	return caller, nil
}
