package api_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"lockstock/internal/app"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// signText signs JSON as it is written, which a JWT library would not: it cannot repeat a name.
func signText(t *testing.T, secret, header, claims string) string {
	t.Helper()
	encode := base64.RawURLEncoding.EncodeToString
	unsigned := encode([]byte("{"+header+"}")) + "." + encode([]byte("{"+claims+"}"))
	signature, err := jwt.SigningMethodHS256.Sign(unsigned, []byte(secret))
	testenv.Must(t, err)
	return unsigned + "." + encode(signature)
}

const hs256 = `"alg":"HS256"`

func secondsFromNow(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func TestHeadersAndClaimsAreReadStrictly(t *testing.T) {
	t.Parallel()
	s := open(t, apptest.Embedded(t))
	exp := secondsFromNow(time.Hour)
	buyer := fmt.Sprintf(`"sub":"alice","exp":%d`, exp)
	admin := buyer + `,"role":"admin"`
	// The route is for admins, so a JWT that is taken as a buyer's is forbidden.
	for _, c := range []struct{ header, claims, outcome, detail string }{
		{hs256, admin, "200", ""},
		{hs256, buyer + `,"Role":"admin"`, "forbidden", ""},
		{hs256, buyer + `,"role":"payments","ROLE":"admin"`, "forbidden", ""},
		{hs256, admin + `,"Role":"payments","Aud":"billing","NBF":9999999999`, "200", ""},
		{hs256, fmt.Sprintf(`"Sub":"alice","exp":%d,"role":"admin"`, exp), "unauthenticated", "sub"},
		{hs256, fmt.Sprintf(`"sub":"alice","EXP":%d,"role":"admin"`, exp), "unauthenticated", "no exp"},
		{hs256, buyer + `,"role":"payments","role":"admin"`, "unauthenticated", "twice"},
		{hs256, buyer + `,"role":"payments","r\u006fle":"admin"`, "unauthenticated", "twice"},

		{hs256, admin + `,"aud":"lockstock"`, "200", ""},
		{hs256, admin + `,"aud":["billing","lockstock"]`, "200", ""},
		{hs256, admin + `,"aud":"billing"`, "unauthenticated", "aud"},
		{hs256, admin + `,"aud":"Lockstock"`, "unauthenticated", "aud"},
		{hs256, admin + `,"aud":["billing"]`, "unauthenticated", "aud"},
		{hs256, admin + `,"aud":""`, "unauthenticated", "aud"},
		{hs256, admin + `,"aud":[]`, "unauthenticated", "aud"},
		{hs256, admin + `,"aud":null`, "unauthenticated", "aud"},
		{hs256, admin + `,"aud":["lockstock",7]`, "unauthenticated", "aud"},

		{hs256 + `,"kid":"2027","typ":"JWT"`, admin, "200", ""},
		{hs256 + `,"crit":["tenant"],"tenant":"a"`, admin, "unauthenticated", "crit"},
		{hs256 + `,"crit":[]`, admin, "unauthenticated", "crit"},
		{`"Alg":"HS256"`, admin, "unauthenticated", "HS256"},
		{`"alg":"none",` + hs256, admin, "unauthenticated", "twice"},

		{hs256, fmt.Sprintf(`"sub":"alice","role":"admin","exp":%d000`, exp), "unauthenticated", "milliseconds"},
		{hs256, fmt.Sprintf(`"sub":"alice","role":"admin","exp":%d000`, secondsFromNow(-time.Hour)), "unauthenticated", "milliseconds"},
		{hs256, fmt.Sprintf(`"sub":"alice","role":"admin","exp":%d.5`, exp), "200", ""},
		{hs256, `"sub":"alice","role":"admin","exp":253402300799`, "200", ""}, // the last second of the year 9999
		{hs256, fmt.Sprintf(`"sub":"alice","role":"admin","exp":%d`, secondsFromNow(-time.Second)), "unauthenticated", "expired"},
		{hs256, fmt.Sprintf(`%s,"nbf":%d`, admin, secondsFromNow(30*time.Second)), "200", ""},
		{hs256, fmt.Sprintf(`%s,"nbf":%d`, admin, secondsFromNow(2*time.Minute)), "unauthenticated", "nbf"},
	} {
		caller := apptest.Client{Site: s.Site, Bearer: signText(t, s.Secret, c.header, c.claims)}
		for range 2 { // the second answer may come from the cache
			if a := caller.Do("GET", "/v1/refused-payments", ""); a.Outcome() != c.outcome || !strings.Contains(a.Detail, c.detail) {
				t.Errorf("{%s} {%s}: got %d %s, want %s about %q", c.header, c.claims, a.Status, a.Body, c.outcome, c.detail)
			}
		}
	}
}

func TestTheAudienceIsASetting(t *testing.T) {
	t.Parallel()
	s := open(t, apptest.Embedded(t), func(o *app.Options) { o.JWTAudience = "https://orders.example" })
	for audience, outcome := range map[string]string{"https://orders.example": "200", "lockstock": "unauthenticated"} {
		claims := fmt.Sprintf(`"sub":"alice","exp":%d,"aud":%q`, secondsFromNow(time.Hour), audience)
		apptest.Client{Site: s.Site, Bearer: signText(t, s.Secret, hs256, claims)}.Do("GET", "/v1/cart", "").Want(outcome)
	}
	s.alice.Do("GET", "/v1/cart", "").Want("200") // hers has no aud
}
