package token

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"time"
)

// A token is 20 bytes, written as 32 characters that sort as the bytes do:
//
//	6 bytes   when it was issued, so that orders are appended to their index
//	10 bytes  random
//	4 bytes   a digest of those and the buyer, so that nobody else can spoil it
const (
	timeBytes = 6
	bodyBytes = 16
	allBytes  = 20
	// Length is the number of characters in a token.
	Length = 32
)

var encoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

func mint(buyer string, now time.Time) string {
	var raw [allBytes]byte
	binary.BigEndian.PutUint64(raw[:], uint64(now.UnixMilli())<<16)
	_, _ = rand.Read(raw[timeBytes:bodyBytes]) // never fails
	digest := digestOf(raw, buyer)
	copy(raw[bodyBytes:], digest[:])
	return encoding.EncodeToString(raw[:])
}

// FirstAt sorts after every token issued before a time, and before every other.
func FirstAt(t time.Time) string {
	var raw [allBytes]byte
	binary.BigEndian.PutUint64(raw[:], uint64(t.UnixMilli())<<16)
	return encoding.EncodeToString(raw[:])
}

// IssuedAt returns when a token was issued. It returns false for one that this buyer cannot have been given.
func IssuedAt(token, buyer string) (time.Time, bool) {
	var raw [allBytes]byte
	if len(token) != Length {
		return time.Time{}, false
	}
	decoded, err := encoding.Decode(raw[:], []byte(token))
	digest := digestOf(raw, buyer)
	genuine := err == nil && decoded == allBytes && bytes.HasPrefix(digest[:], raw[bodyBytes:])
	return time.UnixMilli(int64(binary.BigEndian.Uint64(raw[:]) >> 16)), genuine
}

func digestOf(raw [allBytes]byte, buyer string) [sha256.Size]byte {
	text := make([]byte, 0, 128)
	return sha256.Sum256(append(append(text, raw[:bodyBytes]...), buyer...))
}
