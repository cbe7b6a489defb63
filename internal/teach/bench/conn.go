package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"lockstock/internal/shop"
)

const (
	dialTimeout    = 5 * time.Second
	answerTimeout  = 20 * time.Second
	retryPause     = 50 * time.Millisecond
	retryFor       = 30 * time.Second
	maxAnswerBytes = 16 << 20 // a page of the longest orders fits

	// noAnswer stands among the refusals for a connection that failed or timed out.
	noAnswer = "no_answer"
)

// A site is where one instance answers.
type site struct {
	url *url.URL
	tls *tls.Config // nil for plain HTTP
}

func (s site) dial() (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if s.tls != nil {
		return tls.DialWithDialer(dialer, "tcp", net.JoinHostPort(s.url.Hostname(), cmp.Or(s.url.Port(), "443")), s.tls)
	}
	return dialer.Dial("tcp", net.JoinHostPort(s.url.Hostname(), cmp.Or(s.url.Port(), "80")))
}

// A conn is one HTTP connection, used by one goroutine. The buyers share the processor with what they measure,
// so it does without http.Transport, whose two goroutines a connection cost more than the request.
type conn struct {
	site     site
	socket   net.Conn // nil until the next request dials
	reader   *bufio.Reader
	sending  []byte
	received bytes.Buffer
	refusals map[string]int64
}

func newConn(s site) *conn { return &conn{site: s, refusals: map[string]int64{}} }

type request struct {
	method, path, bearer string
	body                 []byte
}

// An answer's body is good until the connection's next request.
type answer struct {
	status int
	body   []byte
}

func (a answer) ok() bool { return a.status/100 == 2 }

// text finds a string member with no parsing, which is sound for tokens and codes: they need no escapes.
func (a answer) text(member string) string {
	_, rest, _ := bytes.Cut(a.body, []byte(`"`+member+`":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value)
}

func (a answer) code() string { return cmp.Or(a.text("code"), "http_"+strconv.Itoa(a.status)) }

// send makes one attempt.
func (c *conn) send(r request) (a answer, err error) {
	if c.socket == nil {
		socket, err := c.site.dial()
		if err != nil {
			return answer{}, err
		}
		c.socket, c.reader = socket, bufio.NewReader(socket)
	}
	reusable := false
	defer func() {
		if !reusable {
			c.close()
		}
	}()

	c.sending = appendAll(c.sending[:0], r.method, " ", strings.TrimSuffix(c.site.url.EscapedPath(), "/"), r.path, " HTTP/1.1\r\nHost: ", c.site.url.Host,
		"\r\nAuthorization: Bearer ", r.bearer, "\r\nContent-Type: application/json\r\nContent-Length: ", strconv.Itoa(len(r.body)), "\r\n\r\n")
	c.sending = append(c.sending, r.body...)
	if err := c.socket.SetDeadline(time.Now().Add(answerTimeout)); err != nil {
		return answer{}, err
	}
	if _, err := c.socket.Write(c.sending); err != nil {
		return answer{}, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	c.received.Reset()
	_, err = c.received.ReadFrom(io.LimitReader(response.Body, maxAnswerBytes))
	reusable = err == nil && !response.Close
	return answer{response.StatusCode, c.received.Bytes()}, err
}

// insist follows the retry rule: it sends the same request until the answer is final. It counts every refusal.
func (c *conn) insist(ctx context.Context, r request) (answer, error) {
	for began := time.Now(); ctx.Err() == nil; time.Sleep(retryPause) {
		a, err := c.send(r)
		if err == nil && a.ok() {
			return a, nil
		}
		if err != nil {
			c.refusals[noAnswer]++
		} else {
			code := a.code()
			c.refusals[code]++
			if a.status < http.StatusInternalServerError && code != string(shop.TokenInUse) {
				return a, nil
			}
			err = refusalError(r, a)
		}
		if time.Since(began) > retryFor {
			return answer{}, fmt.Errorf("%s gave no final answer in %v: %w", c.site.url, retryFor, err)
		}
	}
	return answer{}, context.Cause(ctx)
}

// demand is insist for a request that must succeed.
func (c *conn) demand(ctx context.Context, r request) (answer, error) {
	a, err := c.insist(ctx, r)
	if err == nil && !a.ok() {
		err = refusalError(r, a)
	}
	return a, err
}

func get[T any](ctx context.Context, c *conn, path, bearer string) (value T, err error) {
	a, err := c.demand(ctx, request{"GET", path, bearer, nil})
	if err == nil {
		err = json.Unmarshal(a.body, &value)
	}
	return value, err
}

func refusalError(r request, a answer) error {
	return fmt.Errorf("%s %s was answered with %d %q", r.method, r.path, a.status, a.code())
}

func (c *conn) close() {
	if c.socket != nil {
		_ = c.socket.Close() // every answer that matters has been read
		c.socket = nil
	}
}

func appendAll(buffer []byte, parts ...string) []byte {
	for _, part := range parts {
		buffer = append(buffer, part...)
	}
	return buffer
}
