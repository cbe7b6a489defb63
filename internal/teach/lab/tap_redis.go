package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// A redisTap makes a step of each command that an actor sends about the scratch shop's keys.
type redisTap struct{ actor *actor }

func (redisTap) DialHook(next redis.DialHook) redis.DialHook { return next }

func (redisTap) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (t redisTap) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) (err error) {
		a := t.actor
		send := func(c call) reply {
			err = next(ctx, cmd)
			return t.explain(c, cmd, err)
		}
		switch c, isStep := t.describe(cmd); {
		case a.ctx.Err() != nil:
			return errCrashed
		case !isStep:
			return next(ctx, cmd)
		case c.kind == renew: // the watchdog keeps its own time
			if r := send(c); !r.unseen {
				select {
				case a.stage.renewals <- Step{Actor: a.Name, Command: c.command, Result: r.result, kind: renew, refused: r.refused}:
				default:
				}
			}
		default:
			if crashed := a.perform(c, func() reply { return send(c) }); crashed != nil {
				return crashed
			}
		}
		return err
	}
}

// describe says what a command means. A script is shown by its purpose, which its keys and arguments give away.
func (t redisTap) describe(cmd redis.Cmder) (c call, isStep bool) {
	s, words := t.actor.stage, make([]string, len(cmd.Args()))
	for i, arg := range cmd.Args() {
		words[i] = fmt.Sprint(arg)
		if i == 0 || slices.Contains([]string{"nx", "ex", "px"}, words[i]) {
			words[i] = strings.ToUpper(words[i])
		}
	}
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, s.key("")) })
	if at < 0 {
		return c, false
	}
	key := words[at]
	if i := slices.IndexFunc(s.skus(), func(sku string) bool { return key == s.lockKey(sku) }); i >= 0 {
		c.lock = s.skus()[i]
		t.actor.claims(strings.Join(words[at:], " "))
	}
	if strings.HasPrefix(words[0], "EVAL") {
		keys, _ := strconv.Atoi(words[at-1])
		return t.describeScript(c, words[at:at+keys], words[at+keys:])
	}
	c.command = strings.Join(words, " ")
	if c.lock != "" {
		c.kind = map[string]kind{"SET": takeLock, "SETNX": takeLock, "GET": checkOwner, "DEL": unlock}[words[0]]
	} else if words[0] == "GET" && strings.HasPrefix(key, s.key("token:")) {
		c.kind = useToken
	}
	return c, true
}

func (t redisTap) describeScript(c call, keys, args []string) (_ call, isStep bool) {
	_, holds := t.actor.holds.Load(c.lock)
	switch {
	case c.lock == "" && args[len(args)-1] == t.actor.stage.tokens[t.actor.buyer]:
		return call{kind: useToken, command: "EVAL spend-token " + args[len(args)-1]}, true
	case c.lock == "":
		return call{command: "EVAL put-token-back"}, true
	case len(keys) == 1 && len(args) == 2:
		c.kind, c.command = renew, "renew-if-mine"
	case holds:
		c.kind, c.command = unlock, "release-if-mine"
	case len(keys) > 1:
		c.kind, c.command = takeLock, "take-or-queue"
	default:
		return c, false // redsync tidies up after an attempt that was refused
	}
	c.command = fmt.Sprint("EVAL ", c.command, " ", keys[0], " ", args[0])
	return c, true
}

func (t redisTap) explain(c call, cmd redis.Cmder, err error) reply {
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		return reply{unseen: true}
	}
	if err != nil && !errors.Is(err, redis.Nil) {
		return reply{result: "error: " + err.Error()}
	}
	r := reply{result: "nil"}
	if set, ok := cmd.(*redis.BoolCmd); ok && set.Val() {
		r.result = "OK"
	} else if raw, ok := cmd.(*redis.Cmd); ok && err == nil {
		r.result = fmt.Sprint(raw.Val())
	}
	r.refused = r.result == "nil" || r.result == "0"

	switch {
	case c.kind == useToken && strings.HasPrefix(c.command, "EVAL"):
		r.result = map[string]string{"[0]": "gone", "[1]": "spent", "[2]": "in use"}[r.result]
		r.refused = r.result != "spent"
	case c.kind == takeLock && !r.refused:
		t.actor.holds.Store(c.lock, true)
	case c.kind == unlock:
		t.actor.holds.Delete(c.lock)
	}
	return r
}
