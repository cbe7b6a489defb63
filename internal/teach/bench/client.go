package bench

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"lockstock/internal/shop"
)

const (
	dialTimeout    = 5 * time.Second
	answerTimeout  = 20 * time.Second
	idleTimeout    = time.Minute // shorter than the server's
	retryPause     = 50 * time.Millisecond
	retryTimeout   = 30 * time.Second
	maxAnswerBytes = 16 << 20 // a page of the longest orders fits

	// These two are counted beside the codes of the refusals.
	succeeded = "ok"
	noAnswer  = "no_answer" // the connection failed or timed out
)

// A site is where one instance answers.
type site struct {
	url *url.URL
	tls *tls.Config // nil for plain HTTP
}

// A client is one HTTP connection, used by one goroutine. The buyers share the processor with the shop
// that they measure, so this is fasthttp: net/http's client costs more than the shop's answer.
type client struct {
	baseURL  string
	http     fasthttp.HostClient
	request  fasthttp.Request
	response fasthttp.Response
	socket   atomic.Pointer[net.Conn] // the last one dialled
	refusals map[string]int64
}

func newClient(s site) *client {
	c := &client{baseURL: strings.TrimSuffix(s.url.String(), "/"), refusals: map[string]int64{}}
	c.http = fasthttp.HostClient{
		Addr: fasthttp.AddMissingPort(s.url.Host, s.tls != nil), Dial: c.dial, IsTLS: s.tls != nil, TLSConfig: s.tls,
		ReadTimeout: answerTimeout, WriteTimeout: answerTimeout, MaxIdleConnDuration: idleTimeout, MaxResponseBodySize: maxAnswerBytes,
		MaxIdemponentCallAttempts: 1, // a retry is ours to count
		DisablePathNormalizing:    true,
		NoDefaultUserAgentHeader:  true,
	}
	return c
}

func (c *client) dial(address string) (net.Conn, error) {
	socket, err := net.DialTimeout("tcp", address, dialTimeout)
	if err == nil {
		c.socket.Store(&socket)
	}
	return socket, err
}

// close also ends a request that is waiting for its answer. Any goroutine may call it.
func (c *client) close() {
	c.http.CloseIdleConnections()
	if socket := c.socket.Load(); socket != nil {
		_ = (*socket).Close() // it may be closed already
	}
}

type request struct {
	method, path, jwt string
	body              []byte
	padding           []byte // goes before the body. Many requests can share it, and none copies it.
}

// An answer's body is valid until the client's next request.
type answer struct {
	status int
	code   string // of the refusal, or succeeded, or noAnswer
	body   []byte
}

func (a answer) ok() bool { return a.code == succeeded }

// final is the retry rule: after any other answer, the same request must be sent again.
func (a answer) final() bool {
	return a.code != noAnswer && a.status < http.StatusInternalServerError && a.code != string(shop.TokenInUse)
}

// send makes one attempt.
func (c *client) send(r request) (answer, error) {
	c.request.Reset()
	c.request.SetRequestURI(c.baseURL + r.path)
	c.request.Header.SetMethod(r.method)
	c.request.Header.Set("Authorization", "Bearer "+r.jwt)
	c.request.Header.SetContentType("application/json")
	if r.padding == nil {
		c.request.SetBodyRaw(r.body)
	} else {
		c.request.SetBodyStream(io.MultiReader(bytes.NewReader(r.padding), bytes.NewReader(r.body)), len(r.padding)+len(r.body))
	}
	if err := c.http.Do(&c.request, &c.response); err != nil {
		return answer{code: noAnswer}, err
	}

	a := answer{c.response.StatusCode(), succeeded, c.response.Body()}
	if a.status/100 != 2 {
		problem, _ := decode[refusal](a, nil) // a proxy's error page is not JSON, and has no code
		a.code = cmp.Or(problem.Code, "http_"+strconv.Itoa(a.status))
	}
	return a, nil
}

// retry sends the same request until the answer is final. It counts every refusal.
func (c *client) retry(ctx context.Context, r request) (answer, error) {
	for began := time.Now(); ctx.Err() == nil; time.Sleep(retryPause) {
		a, err := c.send(r)
		if !a.ok() {
			c.refusals[a.code]++
		}
		if a.final() {
			return a, nil
		}
		if time.Since(began) > retryTimeout {
			return answer{}, fmt.Errorf("the shop gave no final answer in %v: %w", retryTimeout, cmp.Or(err, refusalError(r, a)))
		}
	}
	return answer{}, context.Cause(ctx)
}

// mustSucceed is retry for a request whose refusal is an error.
func (c *client) mustSucceed(ctx context.Context, r request) (answer, error) {
	a, err := c.retry(ctx, r)
	if err == nil && !a.ok() {
		err = refusalError(r, a)
	}
	return a, err
}

func refusalError(r request, a answer) error {
	return fmt.Errorf("%s %s was answered with %d %q", r.method, r.path, a.status, a.code)
}

// decode takes the results of a request, and passes its error on.
func decode[T any](a answer, err error) (value T, _ error) {
	if err == nil {
		err = json.Unmarshal(a.body, &value)
	}
	return value, err
}

// shareOut does the jobs, numbered from 0, on all the clients at once. The first to fail stops the others.
func shareOut(ctx context.Context, clients []*client, jobs int, do func(ctx context.Context, c *client, job int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for first, c := range clients {
		group.Go(func() (err error) {
			for job := first; job < jobs && err == nil; job += len(clients) {
				err = do(ctx, c, job)
			}
			return err
		})
	}
	return group.Wait()
}
