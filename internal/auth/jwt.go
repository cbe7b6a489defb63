// Package auth signs and checks the HS256 JWTs that say who is calling.
//
// A JWT is accepted only if it is signed with a known secret, has not expired, is not meant for
// another audience, and names a subject and no unknown role.
package auth

import (
	"encoding/json/jsontext"
	"errors"
	"strings"
	"time"

	"lockstock/internal/shop"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Sign returns a JWT for the caller that is good for ttl.
func Sign(secret string, caller shop.Caller, ttl time.Duration) (string, error) {
	if err := caller.Check(); err != nil {
		return "", err
	}
	payload := jwt.MapClaims{"sub": caller.Name, "exp": time.Now().Add(ttl).Unix()}
	if caller.Role != shop.Buyer {
		payload["role"] = caller.Role
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, payload).SignedString([]byte(secret))
}

// A buyer sends the same JWT again and again, so the good ones are remembered, within these bounds.
const (
	rememberedBearers  = 10_000
	maxRememberedBytes = 1024
)

// Verifier checks JWTs.
type Verifier struct {
	parser   *jwt.Parser
	audience string
	secrets  jwt.VerificationKeySet
	verified *lru.Cache[string, pass]
}

type pass struct {
	caller  shop.Caller
	expires time.Time
}

// NewVerifier accepts JWTs signed with any of the secrets. An empty secret signs nothing.
// A JWT that has an aud must name the audience.
func NewVerifier(audience string, secrets []string) *Verifier {
	// The library's own check of the claims has one leeway for nbf and exp, and takes an empty aud for none.
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithoutClaimsValidation())
	v := &Verifier{parser: parser, audience: audience}
	v.verified, _ = lru.New[string, pass](rememberedBearers) // fails only for a size below 1
	for _, secret := range secrets {
		if secret != "" {
			v.secrets.Keys = append(v.secrets.Keys, []byte(secret))
		}
	}
	return v
}

// Verify returns who the JWT speaks for. Its error is fit to show to the caller.
func (v *Verifier) Verify(bearer string) (shop.Caller, error) {
	if known, ok := v.verified.Get(bearer); ok && time.Now().Before(known.expires) {
		return known.caller, nil
	}
	c, err := v.parse(bearer)
	if err == nil {
		err = c.check(v.audience, time.Now())
	}
	if err != nil {
		return shop.Caller{}, err
	}
	if len(bearer) <= maxRememberedBytes {
		v.verified.Add(bearer, pass{c.caller(), c.ExpiresAt.Time})
	}
	return c.caller(), nil
}

var errMalformed = errors.New("it is not a JWT whose sub and role are strings, whose exp is a number, and which has no name twice")

// parse checks the header and the signature.
func (v *Verifier) parse(bearer string) (*claims, error) {
	c := new(claims)
	token, err := v.parser.ParseWithClaims(bearer, c, func(*jwt.Token) (any, error) { return v.secrets, nil })
	if errors.Is(err, jwt.ErrTokenMalformed) {
		return nil, errMalformed
	}
	if err != nil {
		return nil, errors.New("it is not an HS256 JWT signed with this shop's secret")
	}
	encoded, _, _ := strings.Cut(bearer, ".")
	if header, err := v.parser.DecodeSegment(encoded); err != nil || !jsontext.Value(header).IsValid() {
		return nil, errMalformed
	}
	if _, critical := token.Header["crit"]; critical {
		return nil, errors.New("its header has crit, and this shop supports no extension")
	}
	return c, nil
}
